package io.deltaclone.operation.upkeep;

import com.google.common.base.Splitter;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.Deletable;
import io.deltaclone.protect.FolderFiles;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.file.StoredFiles;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;

/**
 * Decides what becomes of each file in a table's folder. A vacuum acts on it, and its plan prints it.
 */
record Sweep(Snapshot table, FolderFiles retained, Predicate<StoredFile> candidate, Deletable deletable)
{
    enum Verdict
    {
        /**
         * It belongs to the log, another tool, or a table or registry inside the folder.
         */
        FOREIGN,
        /**
         * A version within the retention has it.
         */
        RETAINED,
        TOO_YOUNG,
        /**
         * A running job may be about to commit it.
         */
        UNCOMMITTED,
        /**
         * Only clones need it.
         */
        CLAIMED,
        UNNEEDED,
    }

    /**
     * @param cutoff the files of the versions since then stay
     */
    static Sweep of(Snapshot table, Instant cutoff, Predicate<StoredFile> candidate, Deletable deletable)
            throws IOException
    {
        FolderFiles retained = retainedFiles(table, cutoff);
        checkNothingIsMissing(table);
        return new Sweep(table, retained, candidate, deletable);
    }

    Verdict judge(StoredFile file)
    {
        StoragePath path = file.path();
        if (isHidden(table.root(), path, this::isPartitionFolder) || deletable.isForeign(path)) {
            return Verdict.FOREIGN;
        }
        if (retained.contains(path)) {
            return Verdict.RETAINED;
        }
        if (!candidate.test(file)) {
            return Verdict.TOO_YOUNG;
        }
        if (!deletable.isOwn(path)) {
            return Verdict.UNCOMMITTED;
        }
        return deletable.test(path) ? Verdict.UNNEEDED : Verdict.CLAIMED;
    }

    private boolean isPartitionFolder(String name)
    {
        TableDefinition definition = table.definition();
        return definition.partitionFields().stream().anyMatch(column -> name.startsWith(column.physicalName(definition.mapping()) + "="));
    }

    // By convention such names belong to other tools, the log among them.
    static boolean isHidden(StoragePath root, StoragePath file, Predicate<String> isPartitionFolder)
    {
        List<String> segments = Splitter.on('/').splitToList(root.relativize(CopyNames.subjectOf(file)).orElseThrow());
        // Iceberg readers may be served from this folder
        if (segments.size() > 1 && segments.getFirst().equals("metadata")) {
            return true;
        }
        return segments.stream().anyMatch(name -> (name.startsWith("_") || name.startsWith("."))
                && !name.equals(ChangeFile.FOLDER)
                && !isPartitionFolder.test(name));
    }

    // One wrong letter in a log's path would make the real file look like an orphan.
    private static void checkNothingIsMissing(Snapshot table)
            throws IOException
    {
        StoredFiles listed = StoredFiles.list(table.storage(), table.root());
        Optional<StoragePath> missing = findMissing(table, listed);
        // Another vacuum may have taken a file that a newer version has removed
        if (missing.isPresent()) {
            missing = findMissing(table.log().latest(), listed);
        }
        if (missing.isPresent()) {
            throw new TrinoException(DELTA_CLONE_FILE_MISSING, ("The table's file %s is missing, or its log is damaged, so nothing was "
                    + "deleted. Restore the file or the log from a backup, or put the file back by ALTER TABLE ... EXECUTE repair")
                    .formatted(missing.get()));
        }
    }

    private static Optional<StoragePath> findMissing(Snapshot table, StoredFiles listed)
            throws IOException
    {
        try (Stream<AddFile> live = table.files(FileQuery.WITHOUT_STATS)) {
            for (Iterator<AddFile> adds = live.iterator(); adds.hasNext(); ) {
                for (StoragePath file : adds.next().storedFiles(table.root())) {
                    // A listing follows no links
                    if (!Lenders.isBorrowed(table.root(), file) && !listed.contains(file) && table.storage().find(file).isEmpty()) {
                        return Optional.of(file);
                    }
                }
            }
        }
        return Optional.empty();
    }

    private static FolderFiles retainedFiles(Snapshot table, Instant cutoff)
    {
        FolderFiles retained = FolderFiles.in(table.storage(), table.root());
        try (Stream<FileAction> actions = table.filesAndTombstones(cutoff, false)) {
            retained.addAll(table, actions);
        }
        // Checkpoints forget tombstones after the table's own retention. For a longer one, the commits still know them
        if (cutoff.isBefore(table.tombstoneCutoff().minus(Duration.ofMinutes(1)))) {
            try (Stream<CommitSummary> commits = table.log().history(0, table.version())) {
                commits.takeWhile(commit -> !commit.timestamp().isBefore(cutoff)).forEach(commit -> {
                    try (Stream<Action> actions = table.log().readCommit(commit.version())) {
                        retained.addAll(table, actions.filter(RemoveFile.class::isInstance).map(RemoveFile.class::cast));
                    }
                });
            }
        }
        return retained;
    }
}
