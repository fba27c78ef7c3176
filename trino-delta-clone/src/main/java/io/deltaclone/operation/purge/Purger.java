package io.deltaclone.operation.purge;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.upkeep.OnClones;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.pin.SnapshotPins;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;

/**
 * Leaves only a table's current rows. First the files that hold more are rewritten, as by {@code optimize}; then a {@link HistoryCut}
 * takes all that is not live. No state says how far a purge has come: another one simply finds less to do.
 */
public final class Purger
{
    private final CloneCatalog catalog;
    private final FileInspector inspector;
    private final FileWork fileWork;
    private final OldCopies copies;
    private final Replication replication;

    @Inject
    Purger(CloneCatalog catalog, FileInspector inspector, FileWork fileWork, OldCopies copies, Replication replication)
    {
        this.catalog = catalog;
        this.inspector = inspector;
        this.fileWork = fileWork;
        this.copies = copies;
        this.replication = replication;
    }

    /**
     * A read-only table may be purged, since its rows stay as they are.
     */
    public static void checkPurgeable(Snapshot table)
    {
        Protocols.checkWritable(table.definition().protocol(), table.root(), "purge");
        CatalogRules.checkMayMaintain(table.definition(), table.root(), "purge");
        if (new RealPaths(table.storage()).isLink(TableFolders.logFolder(table.root()))) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, ("Can't purge the table at %s: its _delta_log is a link, and what lies "
                    + "behind it may be another table's. Move the log into the folder first").formatted(table.root()));
        }
    }

    /**
     * Accepts the live files to rewrite. Fails now if a job or a clone would stop the purge afterwards.
     */
    public Predicate<AddFile> filesToRewrite(ConnectorSession session, OpenDeltaTable table, OnClones onClones, Runnable checkCancelled)
    {
        HistoryCut.checkNoJobIsRunning(session, catalog, table);
        FileKeySet keys;
        try (Stream<AddFile> files = table.snapshot().filesAsLogged(FileQuery.ALL)) {
            keys = inspector.toRewrite(table.snapshot(), files, checkCancelled);
        }
        Predicate<AddFile> rewritten = add -> keys.contains(FileKey.ofDataFile(table.root(), add));
        if (onClones == OnClones.FAIL && !keys.isEmpty()) {
            try (Cleanup cleanup = catalog.leases().beginCleanup(session.getIdentity(), table.root())) {
                new HistoryCut(session, catalog, table, onClones, cleanup).survey(table.snapshot(), rewritten.negate());
            }
        }
        return rewritten;
    }

    /**
     * @param table the version that {@link #filesToRewrite} has judged
     */
    public PurgeReport finish(ConnectorSession session, OpenDeltaTable table, OnClones onClones, Operation operation)
    {
        operation.enter(Operation.Phase.WAITING);
        // This turn also keeps out a DROP, a rename and another purge
        try (Cleanup cleanup = catalog.leases().beginNameChange(session.getIdentity(), table.root(), operation::checkCancelled)) {
            operation.enter(Operation.Phase.COMMITTING);
            HistoryCut cut = new HistoryCut(session, catalog, table, onClones, cleanup);
            HistoryCut.Committed committed = cut.commit(inspector, replication, operation::checkCancelled);
            operation.targetVersion(committed.table().version());
            try {
                PurgeReport report = cut.erase(
                        committed,
                        operation,
                        writes -> fileWork.forEach(writes, cleanup::checkHeld, Runnable::run),
                        () -> copies.of(session, table, committed.cleanSince()));
                recordIndependence(session, table, committed.table());
                return report;
            }
            catch (IOException | UncheckedIOException | TrinoException e) {
                throw new TrinoException(DELTA_CLONE_INCOMPLETE, ("The purge of %s is not finished: %s. Its current rows are unharmed, and "
                        + "old ones may be left. Run the statement again")
                        .formatted(catalog.qualify(table.name()), Failures.describe(e)), e);
            }
        }
    }

    // As after a detach, a refresh then copies instead of borrowing again.
    private void recordIndependence(ConnectorSession session, OpenDeltaTable table, Snapshot purged)
    {
        catalog.registry(session).clones()
                .amend(table.root(), known -> known.loans().isEmpty() ? known : known.detached(purged.timestamp()));
        if (SnapshotPins.isWantedBy(table)) {
            new SnapshotPins(session, catalog).releaseUnneeded(table.root());
        }
    }
}
