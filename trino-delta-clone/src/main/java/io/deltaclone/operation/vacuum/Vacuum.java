package io.deltaclone.operation.vacuum;

import com.google.common.base.Splitter;
import com.google.inject.Inject;
import io.deltaclone.format.delta.CommitSummary;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneNeeds;
import io.deltaclone.protect.FolderFiles;
import io.deltaclone.protect.Registries;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.file.StoredFiles;
import io.deltaclone.write.file.FileLayout;
import io.trino.spi.TrinoException;
import io.trino.spi.security.ConnectorIdentity;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Deletes the files in a table's own folder that neither its versions within the retention nor its clones need.
 */
public final class Vacuum
{
    private final Registries registries;

    @Inject
    Vacuum(Registries registries)
    {
        this.registries = registries;
    }

    /**
     * @param checkCancelled called for each file; it stops the work by throwing
     */
    public void run(ConnectorIdentity user, DeltaLog log, Duration retention, OnClones onClones, Runnable checkCancelled)
    {
        log.latest().checkWritable();
        Instant cutoff = Instant.now().minus(retention);
        try (Cleanup cleanup = registries.beginCleanup(user, log.root())) {
            // The registries come before the snapshot, so that a copy is either still announced or already committed
            Optional<CloneNeeds> needs = needsOfClones(cleanup, onClones);
            Snapshot table = log.latest();
            table.checkWritable();
            FolderFiles retained = retainedFiles(table, cutoff);
            checkNothingIsMissing(table);
            boolean receivingCopies = needs.map(CloneNeeds::isReceivingCopies).orElse(false);
            Predicate<StoredFile> expired = file -> {
                checkCancelled.run();
                return file.lastModified().isBefore(cutoff)
                        && !isHidden(table, file.path())
                        && !retained.contains(file.path())
                        && !(receivingCopies && CopyNames.isCopy(file.path()));
            };
            Predicate<StoragePath> needed = file -> onClones != OnClones.BREAK && needs.orElseThrow().contains(file);
            if (onClones == OnClones.FAIL) {
                try (Stream<StoredFile> files = log.storage().list(log.root())) {
                    files.filter(expired).map(StoredFile::path).filter(needed).findAny().ifPresent(file -> {
                        throw new TrinoException(DELTA_CLONE_FILES_IN_USE, "A clone still needs %s, so nothing was deleted. The table's $clones lists its clones: detach or drop them, or pass on_clones => 'keep' or 'break'".formatted(file));
                    });
                }
            }
            try (Stream<StoredFile> files = log.storage().list(log.root())) {
                cleanup.delete(files.filter(expired).map(StoredFile::path).filter(needed.negate()).iterator());
            }
            log.storage().deleteEmptyFolders(log.root());
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't vacuum %s: %s. The table is unharmed; check the storage and run it again".formatted(log.root(), e.getMessage()), e);
        }
    }

    private static Optional<CloneNeeds> needsOfClones(Cleanup cleanup, OnClones onClones)
    {
        try {
            return Optional.of(cleanup.needsOfClones());
        }
        catch (TrinoException e) {
            if (onClones == OnClones.BREAK) {
                return Optional.empty();
            }
            throw new TrinoException(e::getErrorCode, "Nothing was deleted. %s. To vacuum whatever becomes of clones, pass on_clones => 'break'".formatted(e.getRawMessage()), e);
        }
    }

    // One wrong letter in a log's path would make the real file look like an orphan.
    private static void checkNothingIsMissing(Snapshot table)
            throws IOException
    {
        StoredFiles listed = new StoredFiles(table.storage(), table.root());
        Optional<StoragePath> missing = findMissing(table, listed);
        // Another vacuum may have taken a file that a newer version has removed
        if (missing.isPresent()) {
            missing = findMissing(table.log().latest(), listed);
        }
        if (missing.isPresent()) {
            throw new TrinoException(DELTA_CLONE_FILE_MISSING, "The table's file %s is missing, or its log is damaged, so nothing was deleted. Restore the file or the log; or give up its rows with DELETE ... WHERE \"$path\" = the data file's path"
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
        FolderFiles retained = new FolderFiles(table.storage(), table.root());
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

    // By convention such names belong to other tools, the log among them.
    private static boolean isHidden(Snapshot table, StoragePath file)
    {
        List<String> segments = Splitter.on('/').splitToList(table.root().relativize(file).orElseThrow());
        // Iceberg readers may be served from this folder
        if (segments.size() > 1 && segments.getFirst().equals("metadata")) {
            return true;
        }
        TableDefinition definition = table.definition();
        return segments.stream().anyMatch(name -> (name.startsWith("_") || name.startsWith("."))
                && !name.equals(FileLayout.CHANGE_FEED_FOLDER)
                && definition.partitionFields().stream().noneMatch(column -> name.startsWith(column.physicalName(definition.mapping()) + "=")));
    }
}
