package io.deltaclone.protect.drop;

import com.google.common.collect.Lists;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.FolderUsers;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.protect.entry.DroppedTable.State;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.pin.SnapshotPins;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

import static com.google.common.collect.Comparators.max;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_RECOVERABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Objects.requireNonNull;

/**
 * Drops tables and brings them back. The registry learns of a drop before the catalog does, and forgets it after the last file.
 */
public record Drops(ConnectorSession session, CloneCatalog catalog, Runnable checkCancelled)
{
    /**
     * The session property.
     */
    public static final String RETENTION = "drop_retention";

    /**
     * How long a table that nobody dropped by hand can be undropped at least, if it may hold the only copy of some rows.
     */
    public static final Duration GRACE = Duration.ofDays(1);

    /**
     * Why upkeep drops a table. Both questions go to the table as it is at that moment, even once its name has gone.
     */
    public interface Cause
    {
        String operation();

        boolean applies();

        boolean mayHoldOnlyCopy();
    }

    public void drop(CatalogTable table)
    {
        if (needsMarker(table)) {
            drop(table, retention());
            return;
        }
        // No file is at stake, so this works while the registry is out of reach
        forgetCreations(table, Memo.NONE);
        catalog.tables().dropTable(session, table);
        Failures.tolerate("drop the branches of", table.name(), () -> new BranchDrops(this).dropAllOf(table));
        Failures.tolerate("take back the claims of", table.name(), () -> {
            if (registry().clones().find(table.location()).filter(clone -> !clone.loans().isEmpty()).isPresent()) {
                try (Cleanup cleanup = catalog.leases().beginCleanup(session.getIdentity(), table.location())) {
                    releaseExternal(cleanup, catalog.qualify(table.name()), table.location());
                }
            }
        });
        releasePins(table.location());
    }

    private boolean needsMarker(CatalogTable table)
    {
        return table.managed() || table.isBranch() || retention().isPositive() || catalog.tables().deletesFolderOf(session, table);
    }

    /**
     * Drops each table as {@link #drop} does, and reads only once what is the same for all. Jobs on any of them wait meanwhile, so they
     * should be few.
     *
     * @param runAll runs steps in any order or at once, and returns or fails only when none is running
     */
    public void dropAll(List<CatalogTable> tables, Consumer<List<Runnable>> runAll)
    {
        Memo attempts = new Memo();
        List<CatalogTable> marked = tables.stream().filter(this::mayJoinGroup).toList();
        marked.forEach(table -> forgetCreations(table, attempts));
        Map<StoragePath, Cleanup> cleanups = catalog.leases()
                .beginNameChanges(session.getIdentity(), Lists.transform(marked, CatalogTable::location));
        List<CatalogTable> begun = marked.stream().filter(table -> cleanups.containsKey(table.location())).toList();
        try {
            runAll.accept(Lists.transform(begun, table -> () -> {
                try (Cleanup cleanup = requireNonNull(cleanups.get(table.location()))) {
                    dropUnder(cleanup, table, Optional.empty(), Optional.empty(), retention());
                }
            }));
        }
        finally {
            cleanups.values().forEach(Cleanup::close);
        }
        Failures.tolerate("release the snapshots pinned in", catalog.name(), () -> {
            List<String> pins = begun.isEmpty() ? List.of() : registry().pins().keys();
            begun.stream().map(CatalogTable::location)
                    .filter(folder -> pins.stream().anyMatch(pin -> pin.startsWith(Keys.of(folder))))
                    .forEach(this::releasePins);
        });
        runAll.accept(tables.stream().filter(table -> !begun.contains(table)).<Runnable>map(table -> () -> drop(table)).toList());
    }

    // One that has gone meanwhile, or lies outside the allowed locations, is left for its own drop to judge.
    private boolean mayJoinGroup(CatalogTable table)
    {
        try {
            if (!needsMarker(table)) {
                return false;
            }
            registry().storage().checkAllowed(table.location());
            return true;
        }
        catch (TrinoException _) {
            return false;
        }
    }

    void drop(CatalogTable table, Duration retention)
    {
        run(table, Optional.empty(), Optional.empty(), retention);
    }

    /**
     * @return false if the cause has ceased to apply, so that the table stays
     */
    public boolean dropFor(Cause cause, CatalogTable table, Optional<String> metadataFile)
    {
        return run(table, metadataFile, Optional.of(cause), retention());
    }

    private boolean run(CatalogTable table, Optional<String> metadataFile, Optional<Cause> cause, Duration retention)
    {
        forgetCreations(table, Memo.NONE);
        registry().storage().checkAllowed(table.location());
        try (Cleanup cleanup = catalog.leases().beginNameChange(session.getIdentity(), table.location(), checkCancelled)) {
            if (!dropUnder(cleanup, table, metadataFile, cause, retention)) {
                return false;
            }
        }
        releasePins(table.location());
        return true;
    }

    private boolean dropUnder(Cleanup cleanup, CatalogTable table, Optional<String> metadataFile, Optional<Cause> cause, Duration retention)
    {
        catalog.tables().checkUnchanged(session, table);
        // A running job is about to make something else of the table
        if (cause.filter(found -> cleanup.hasRunningJob() || !found.applies()).isPresent()) {
            return false;
        }
        if (catalog.tables().deletesFolderOf(session, table)) {
            return new FinalDrop(this, cleanup, table).run(cause, retention);
        }
        DroppedTable dropped = new DroppedTable(
                catalog.qualify(table.name()),
                table.location(),
                table.managed(),
                table.managed() || metadataFile.isPresent() ? Optional.empty() : idOf(table),
                metadataFile,
                table.branchOf(),
                cause.map(Cause::operation).orElse("drop"),
                Optional.of(session.getUser()),
                Instant.now(),
                Optional.empty(),
                State.UNCONFIRMED).recoverableFor(cause.isPresent() ? max(retention, GRACE) : retention);
        dropName(cleanup, table, dropped);
        try {
            // A statement may have committed between the last look and the drop
            if (!cause.map(Cause::applies).orElse(true)) {
                restore(cleanup, dropped, table);
                forget(cleanup, dropped);
                return false;
            }
            if (retention.isPositive() || cause.filter(found -> found.mayHoldOnlyCopy() || hasBranches(table)).isPresent()) {
                Failures.tolerate("confirm the drop of", dropped.name(), () -> folder(cleanup, dropped).record(State.RECOVERABLE));
            }
            else {
                dispose(cleanup, dropped, false);
            }
        }
        catch (IOException | UncheckedIOException | TrinoException e) {
            ErrorCodeSupplier code = e instanceof TrinoException known ? known::getErrorCode : DELTA_CLONE_STORAGE_ERROR;
            throw new TrinoException(code, "%s was dropped, but some of its files remain in %s: %s. Call maintain_clones"
                    .formatted(dropped.name(), table.location(), Failures.rootReason(e)), e);
        }
        return true;
    }

    boolean hasBranches(CatalogTable table)
    {
        return !registry().branches().of(table.location()).isEmpty();
    }

    // A table whose log can't be read must still be dropped.
    private Optional<String> idOf(CatalogTable table)
    {
        try {
            return catalog.tables().log(session, table).findLatest().map(Snapshot::tableId);
        }
        catch (TrinoException _) {
            return Optional.empty();
        }
    }

    private void dropName(Cleanup cleanup, CatalogTable table, DroppedTable dropped)
    {
        DroppedFolder folder = folder(cleanup, dropped);
        boolean acknowledged;
        try {
            folder.record(State.UNCONFIRMED);
            // Other engines take no turns, so this is asked again as late as can be
            catalog.tables().checkUnchanged(session, table);
            cleanup.checkHeld();
            acknowledged = catalog.tables().dropTable(session, table);
        }
        catch (RuntimeException e) {
            if (!Failures.isOutcomeUnknown(e)) {
                Failures.tolerate("take back the drop of", dropped.name(), folder::forget);
            }
            throw e;
        }
        if (!acknowledged && table.managed()) {
            newName(dropped).ifPresent(name -> {
                folder.forget();
                throw new TrinoException(TRANSACTION_CONFLICT, "%s was renamed to %s while it was being dropped, and stays"
                        .formatted(dropped.name(), name));
            });
        }
    }

    private Optional<SchemaTableName> newName(DroppedTable dropped)
    {
        try {
            return catalog.folderUsers(session).find(dropped.location(), Instant.now());
        }
        catch (TrinoException e) {
            throw new TrinoException(DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, ("The metastore failed while dropping %s: %s. "
                    + "None of its files has been deleted; if it is gone, maintain_clones deletes them")
                    .formatted(dropped.name(), Failures.rootReason(e)), e);
        }
    }

    /**
     * Goes on with a drop that was cut off, whose retention has passed, or whose files clones needed.
     *
     * @param users shared by the calls of one statement
     */
    public void finish(DroppedTable table, FolderUsers users)
    {
        if (table.state() == State.RECOVERABLE && table.isWithinRetention()) {
            return;
        }
        try (Cleanup cleanup = catalog.leases().beginNameChange(session.getIdentity(), table.location(), checkCancelled)) {
            // The job may be one that gives the folder a name again
            if (cleanup.hasRunningJob() || !registry().dropped().find(Keys.of(table)).equals(Optional.of(table))) {
                return;
            }
            DroppedFolder folder = folder(cleanup, table);
            boolean unconfirmed = table.state() == State.UNCONFIRMED;
            if (unconfirmed && !table.name().catalog().equals(catalog.name())) {
                // Only the catalog that began the drop can tell whether it happened
                return;
            }
            if ((unconfirmed || !folder.description().isEmpty()) && isNamed(table, users)) {
                folder.forget();
            }
            else if (table.isWithinRetention()) {
                folder.record(State.RECOVERABLE);
            }
            else if (!table.managed() || !folder.isInUseAgain()) {
                dispose(cleanup, table, true);
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(
                    DELTA_CLONE_STORAGE_ERROR,
                    "Can't delete files in %s: %s. Check the storage and call maintain_clones again"
                            .formatted(table.location(), e.getMessage()),
                    e);
        }
    }

    // An unconfirmed entry may have been written a moment ago, by an undrop, so an earlier look at the catalog won't do for it.
    private static boolean isNamed(DroppedTable table, FolderUsers users)
    {
        return users.find(table.location(), table.state() == State.UNCONFIRMED ? Instant.now() : table.droppedAt()).isPresent();
    }

    /**
     * @param onceNamed runs before upkeep can touch the table again; after a failure the same statement runs it anew
     */
    public void undrop(DroppedTable table, CatalogTable entry, Runnable onceNamed)
    {
        SchemaTableName name = entry.name();
        try (Cleanup cleanup = catalog.leases().beginNameChange(session.getIdentity(), table.location(), checkCancelled)) {
            if (registry().dropped().find(Keys.of(table)).flatMap(DroppedTable::recoverableUntil).isEmpty()) {
                throw new TrinoException(DELTA_CLONE_NOT_RECOVERABLE,
                        "%s has just been undropped or deleted. Look at system.dropped_tables again"
                                .formatted(table.name()));
            }
            // Two managed names for one folder would each delete the other's files
            Optional<SchemaTableName> current = table.managed()
                    ? catalog.folderUsers(session).find(table.location(), Instant.now())
                    : Optional.of(name).filter(_ -> catalog.tables().standsFor(session, name, table.location()));
            if (current.filter(found -> !found.equals(name)).isPresent()) {
                folder(cleanup, table).forget();
                throw new TrinoException(DELTA_CLONE_NOT_RECOVERABLE, "%s needs no undropping: it is in the catalog as %s"
                        .formatted(table.name(), current.get()));
            }
            if (current.isEmpty()) {
                restore(cleanup, table, entry);
            }
            onceNamed.run();
            forget(cleanup, table);
        }
    }

    private void restore(Cleanup cleanup, DroppedTable table, CatalogTable entry)
    {
        SchemaTableName name = entry.name();
        folder(cleanup, table).record(State.UNCONFIRMED);
        registry().clones().amend(table.location(), clone -> clone.named(catalog.qualify(name), table.managed()));
        cleanup.checkHeld();
        if (table.metadataFile().isPresent()) {
            catalog.tables()
                    .createIceberg(session, name, IcebergTable.read(catalog.storage(session), table.metadataFile().get()).orSuccessor());
        }
        else {
            catalog.tables().createTable(session, entry);
        }
    }

    private void forget(Cleanup cleanup, DroppedTable table)
    {
        Failures.tolerate("forget the drop of", table.name(), folder(cleanup, table)::forget);
    }

    private void dispose(Cleanup cleanup, DroppedTable table, boolean mustKnowNeeds)
            throws IOException
    {
        // Until now an undrop would have brought them back. They go first, since their claims would keep the table's files
        new BranchDrops(this).dropAllOf(new CatalogTable(table.name().inCatalog(), table.location(), table.managed(), table.branchOf()));
        if (table.managed()) {
            folder(cleanup, table).dispose(mustKnowNeeds);
        }
        else if (releaseExternal(cleanup, table.name(), table.location())) {
            folder(cleanup, table).forget();
        }
    }

    // Its records stay, since its folder still holds the data. Returns false if it has to be tried again.
    private boolean releaseExternal(Cleanup cleanup, TableName dropped, StoragePath folder)
    {
        if (cleanup.hasRunningJob()) {
            return false;
        }
        registry().clones().find(folder)
                // A name in another catalog can't be looked up here, and counts as being in use
                .filter(clone -> clone.names().stream().allMatch(name -> name.catalog().equals(dropped.catalog())))
                .filter(clone -> catalog.namesOf(session, clone, _ -> true).isEmpty() && !isRecoverableUnderAnotherName(dropped, folder))
                .ifPresent(clone -> {
                    cleanup.checkHeld();
                    registry().withdrawAll(clone);
                });
        return true;
    }

    private boolean isRecoverableUnderAnotherName(TableName dropped, StoragePath folder)
    {
        return registry().dropsAt(folder).stream()
                .anyMatch(other -> !other.name().equals(dropped) && other.recoverableUntil().isPresent());
    }

    private Duration retention()
    {
        return session.getProperty(RETENTION, io.airlift.units.Duration.class).toJavaTime();
    }

    private void forgetCreations(CatalogTable table, Memo memo)
    {
        Failures.tolerate("forget earlier attempts at", table.name(), () ->
                registry().forgetCreationsAt(table.location(), registry().with(memo).attemptsFor(catalog.qualify(table.name()))));
    }

    private void releasePins(StoragePath folder)
    {
        new SnapshotPins(session, catalog).releaseUnneeded(folder);
    }

    private DroppedFolder folder(Cleanup cleanup, DroppedTable table)
    {
        return new DroppedFolder(registry(), cleanup, table);
    }

    private Registry registry()
    {
        return catalog.registry(session);
    }
}
