package io.deltaclone.operation.upkeep;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.inject.Inject;
import io.deltaclone.format.delta.CommitRange;
import io.deltaclone.format.delta.CommitSummary;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.Deletable;
import io.deltaclone.protect.FolderFiles;
import io.deltaclone.protect.Leases;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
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
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.Comparators.min;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Deletes the files in a table's own folder that neither its versions within the retention nor its clones need.
 */
public final class Vacuum
{
    // A store may count whole seconds, and its clock may lag
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(5);

    private final Leases leases;

    @Inject
    Vacuum(Leases leases)
    {
        this.leases = leases;
    }

    /**
     * @param checkCancelled called for each file; it stops the work by throwing
     */
    public void run(ConnectorIdentity user, DeltaLog log, Duration retention, OnClones onClones, Runnable checkCancelled)
    {
        log.latest().checkRefreshable();
        Instant cutoff = Instant.now().minus(retention);
        sweep(user, log, cutoff, file -> file.lastModified().isBefore(cutoff), onClones, Snapshot::checkRefreshable, checkCancelled);
    }

    /**
     * Deletes the copies that a job which began at the given time has made and never committed.
     */
    void deleteCopies(ConnectorIdentity user, DeltaLog log, Instant jobStart, Runnable checkCancelled)
    {
        Instant since = jobStart.minus(CLOCK_SLACK);
        // A clone with history also commits change files, and files whose tombstones have expired already
        Supplier<FileKeySet> committed = Suppliers.memoize(() -> CommitRange.upTo(log.latest()).filesNamedSince(since));
        Predicate<StoredFile> candidate = file -> CopyNames.isCopy(file.path()) && file.lastModified().isAfter(since)
                && !committed.get().contains(FileKey.of(CopyNames.subjectOf(file.path())));
        Consumer<Snapshot> check = table -> Protocols.checkWritable(table.definition().protocol(), table.root(), "clean up");
        sweep(user, log, min(since, log.latest().tombstoneCutoff()), candidate, OnClones.KEEP, check, checkCancelled);
    }

    /**
     * @param cutoff the files of the versions since then stay
     */
    private void sweep(
            ConnectorIdentity user,
            DeltaLog log,
            Instant cutoff,
            Predicate<StoredFile> candidate,
            OnClones onClones,
            Consumer<Snapshot> check,
            Runnable checkCancelled)
    {
        try (Cleanup cleanup = leases.beginCleanup(user, log.root())) {
            // The registries come before the snapshot, so that a copy is either still announced or already committed
            Deletable deletable = deletable(cleanup, onClones);
            Snapshot table = log.latest();
            check.accept(table);
            FolderFiles retained = retainedFiles(table, cutoff);
            checkNothingIsMissing(table);
            Predicate<StoredFile> unused = file -> {
                checkCancelled.run();
                return candidate.test(file) && !isHidden(table, file.path()) && !retained.contains(file.path());
            };
            if (onClones == OnClones.FAIL) {
                try (Stream<StoredFile> files = log.storage().list(log.root())) {
                    files.filter(unused).map(StoredFile::path).filter(deletable::isClaimed).findAny().ifPresent(file -> {
                        throw new TrinoException(DELTA_CLONE_FILES_IN_USE,
                                ("A clone still needs %s, so nothing was deleted. The table's $clones "
                                        + "lists its clones: detach them, or pass on_clones => 'keep'").formatted(file));
                    });
                }
            }
            try (Stream<StoredFile> files = log.storage().list(log.root())) {
                Predicate<StoragePath> mayGo = onClones == OnClones.BREAK ? deletable::isOwn : deletable::test;
                cleanup.delete(files.filter(unused).map(StoredFile::path).filter(mayGo).iterator());
            }
            log.storage().deleteEmptyFolders(log.root());
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't vacuum %s: %s. The table is unharmed; check the storage and run it again".formatted(log.root(), e.getMessage()), e);
        }
    }

    private static Deletable deletable(Cleanup cleanup, OnClones onClones)
    {
        try {
            return cleanup.deletable();
        }
        catch (TrinoException e) {
            if (onClones == OnClones.BREAK) {
                return cleanup.deletableWithoutClones();
            }
            throw new TrinoException(e::getErrorCode, "Nothing was deleted. %s".formatted(e.getRawMessage()), e);
        }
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
                    + "deleted. Restore the file or the log from a backup")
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

    // By convention such names belong to other tools, the log among them.
    private static boolean isHidden(Snapshot table, StoragePath file)
    {
        List<String> segments = Splitter.on('/').splitToList(table.root().relativize(CopyNames.subjectOf(file)).orElseThrow());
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
