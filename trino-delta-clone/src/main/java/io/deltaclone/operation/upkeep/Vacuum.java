package io.deltaclone.operation.upkeep;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterators;
import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.CommitRange;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.upkeep.Sweep.Verdict;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.Deletable;
import io.deltaclone.protect.FolderFiles;
import io.deltaclone.protect.Holders;
import io.deltaclone.protect.Leases;
import io.deltaclone.protect.Registries;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.trino.spi.TrinoException;
import io.trino.spi.security.ConnectorIdentity;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.Comparators.min;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Deletes the files in a table's own folder that neither its versions within the retention nor its clones need.
 */
public final class Vacuum
{
    // A store may count whole seconds, and its clock may lag
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(5);

    private final Leases leases;
    private final Registries registries;

    /**
     * @param neededBy why it stays
     */
    public record Planned(StoredFile file, boolean goes, List<String> neededBy) {}

    @Inject
    Vacuum(Leases leases, Registries registries)
    {
        this.leases = leases;
        this.registries = registries;
    }

    public void run(ConnectorIdentity user, DeltaLog log, Duration retention, OnClones onClones, Operation operation)
    {
        checkMayVacuum(log.latest());
        Instant cutoff = Instant.now().minus(retention);
        sweep(user, log, cutoff, olderThan(cutoff), onClones, Vacuum::checkMayVacuum, operation);
    }

    private static void checkMayVacuum(Snapshot table)
    {
        CatalogRules.checkMayMaintain(table.definition(), table.root(), "vacuum");
        table.checkRefreshable();
    }

    /**
     * What {@link #run} would do with each file that is not live. It holds up no other statement. The stream must be closed.
     *
     * @param cloneNames by their canonical folders, the clones that may be named
     */
    public Stream<Planned> plan(ConnectorIdentity user, Snapshot table, Duration retention, Map<String, String> cloneNames)
    {
        checkMayVacuum(table);
        Instant cutoff = Instant.now().minus(retention);
        FolderFiles live = FolderFiles.in(table.storage(), table.root());
        try (Stream<AddFile> files = table.files(FileQuery.WITHOUT_STATS)) {
            live.addAll(table, files);
        }
        Holders holders = new Holders(live, cloneNames);
        Deletable deletable = Deletable.preview(registries, user, table.root(), Optional.of(holders));
        try {
            // As in a vacuum, the snapshot that decides comes after the registries
            Sweep sweep = Sweep.of(table.log().latest(), cutoff, olderThan(cutoff), deletable);
            return table.storage().list(table.root())
                    .filter(file -> !live.contains(file.path()))
                    .flatMap(file -> explain(file, sweep.judge(file), holders).stream());
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", table.root(), e);
        }
    }

    private static Optional<Planned> explain(StoredFile file, Verdict verdict, Holders holders)
    {
        List<String> neededBy = new ArrayList<>(holders.of(file.path()));
        switch (verdict) {
            case FOREIGN -> {
                return Optional.empty();
            }
            case RETAINED, TOO_YOUNG -> neededBy.add("retention");
            case UNCOMMITTED -> neededBy.add("a running job");
            case CLAIMED, UNNEEDED -> {}
        }
        return Optional.of(new Planned(file, verdict == Verdict.UNNEEDED, neededBy));
    }

    private static Predicate<StoredFile> olderThan(Instant cutoff)
    {
        return file -> file.lastModified().isBefore(cutoff);
    }

    /**
     * Deletes the copies that a job which began at the given time has made and never committed.
     */
    void deleteCopies(ConnectorIdentity user, DeltaLog log, Instant jobStart, Operation operation)
    {
        Instant since = jobStart.minus(CLOCK_SLACK);
        // A clone with history also commits change files, and files whose tombstones have expired already
        Supplier<FileKeySet> committed = Suppliers.memoize(() -> CommitRange.upTo(log.latest()).filesNamedSince(since));
        Predicate<StoredFile> candidate = file -> CopyNames.isCopy(file.path()) && file.lastModified().isAfter(since)
                && !committed.get().contains(FileKey.of(CopyNames.subjectOf(file.path())));
        Consumer<Snapshot> check = table -> Protocols.checkWritable(table.definition().protocol(), table.root(), "clean up");
        sweep(user, log, min(since, log.latest().tombstoneCutoff()), candidate, OnClones.KEEP, check, operation);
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
            Operation operation)
    {
        try (Cleanup cleanup = leases.beginCleanup(user, log.root())) {
            // The registries come before the snapshot, so that a copy is either still announced or already committed
            Deletable deletable = deletable(cleanup, onClones);
            Snapshot table = log.latest();
            check.accept(table);
            operation.sourceVersion(table.version());
            Sweep sweep = Sweep.of(table, cutoff, candidate, deletable);
            if (onClones == OnClones.FAIL) {
                checkNoneIsClaimed(sweep, operation);
            }
            try (Stream<StoredFile> files = log.storage().list(log.root())) {
                Iterator<StoredFile> going = Iterators.filter(files.iterator(), file -> {
                    operation.checkCancelled();
                    Verdict verdict = sweep.judge(file);
                    if (verdict == Verdict.CLAIMED && onClones != OnClones.BREAK) {
                        operation.kept(file.size());
                        return false;
                    }
                    return verdict == Verdict.CLAIMED || verdict == Verdict.UNNEEDED;
                });
                cleanup.delete(going, StoredFile::path, file -> operation.deleted(file.size()));
            }
            log.storage().deleteEmptyFolders(log.root());
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't vacuum %s: %s. The table is unharmed; check the storage and run it again".formatted(log.root(), e.getMessage()), e);
        }
    }

    private static void checkNoneIsClaimed(Sweep sweep, Operation operation)
            throws IOException
    {
        try (Stream<StoredFile> files = sweep.table().storage().list(sweep.table().root())) {
            files.forEach(file -> {
                operation.checkCancelled();
                Verdict verdict = sweep.judge(file);
                if (verdict == Verdict.CLAIMED || (verdict == Verdict.UNCOMMITTED && sweep.deletable().isClaimed(file.path()))) {
                    throw new TrinoException(DELTA_CLONE_FILES_IN_USE, ("A clone still needs %s, so nothing was deleted. The table's "
                            + "$clones lists its clones: detach them, or pass on_clones => 'keep'").formatted(file.path()));
                }
            });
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
}
