package io.deltaclone.operation.lifecycle;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.lineage.BranchNames;
import io.deltaclone.operation.lineage.Expiries;
import io.deltaclone.operation.source.SourceAccess;
import io.deltaclone.operation.source.iceberg.IcebergSources;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.drop.Drops;
import io.deltaclone.protect.entry.DroppedTable;
import io.deltaclone.protect.pin.SnapshotPins;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_BRANCH;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_RECOVERABLE;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.Comparator.comparing;

/**
 * What users and administrators can do about tables that are gone.
 */
public final class Recovery
{
    private final CloneCatalog catalog;
    private final SourceAccess access;

    @Inject
    Recovery(CloneCatalog catalog, SourceAccess access)
    {
        this.catalog = catalog;
        this.access = access;
    }

    /**
     * The same for a catalog that is attached to this one.
     */
    public Recovery in(CloneCatalog other)
    {
        return new Recovery(other, access);
    }

    /**
     * This catalog's dropped tables whose folders are still held, newest first.
     */
    public List<DroppedTable> dropped(ConnectorSession session, Predicate<SchemaTableName> wanted)
    {
        return newestFirst(session, wanted)
                .filter(table -> table.state() != DroppedTable.State.UNCONFIRMED
                        || !catalog.tables().standsFor(session, table.name().inCatalog(), table.location()))
                .toList();
    }

    private Stream<DroppedTable> newestFirst(ConnectorSession session, Predicate<SchemaTableName> wanted)
    {
        return catalog.registry(session).dropped().intact().values().stream()
                .filter(table -> table.name().catalog().equals(catalog.name()) && wanted.test(table.name().inCatalog()))
                .sorted(comparing(DroppedTable::droppedAt).reversed());
    }

    public void undrop(Call caller, SchemaTableName name, SchemaTableName newName)
    {
        planUndrop(caller, name, newName, _ -> true, false).run();
    }

    /**
     * Makes the checks, and gives what then brings back the newest of the wanted tables that had the name.
     *
     * @param nameComesFree whether what has the new name now is about to go
     */
    public Runnable planUndrop(
            Call caller,
            SchemaTableName name,
            SchemaTableName newName,
            Predicate<DroppedTable> wanted,
            boolean nameComesFree)
    {
        ConnectorSession session = caller.session();
        List<DroppedTable> recoverable = newestFirst(session, name::equals)
                .filter(table -> table.recoverableUntil().isPresent() && wanted.test(table))
                .toList();
        Optional<DroppedTable> own = recoverable.stream()
                .filter(candidate -> isAdministrator(session) || candidate.droppedBy().equals(Optional.of(session.getUser())))
                .findFirst();
        CloneRights plain = caller.rights().forPlainTable();
        Optional<BranchName> wasBranch = BranchName.parse(name).filter(_ -> own.map(table -> table.branchOf().isPresent()).orElse(true));
        Optional<BranchName> newBranch = wasBranch.flatMap(_ -> BranchName.parse(newName));
        SchemaTableName checkedName = wasBranch.map(BranchName::table).orElse(name);
        plain.checkCanSelect(checkedName);
        plain.checkCanCreate(newBranch.map(BranchName::table).orElse(newName), Optional.empty());
        if (recoverable.isEmpty()) {
            throw new TrinoException(DELTA_CLONE_NOT_RECOVERABLE,
                    ("No dropped table %s can be undropped. system.dropped_tables lists those that can; "
                            + "a table is kept only for the drop_retention that its DROP had").formatted(catalog.qualify(name)));
        }
        DroppedTable table = own
                .orElseThrow(() ->
                        new AccessDeniedException("Cannot undrop %s: only the user who dropped it may, or one in delta.clone.administrators"
                                .formatted(catalog.qualify(name))));
        checkCanRead(new Call(session, plain, caller.checkCancelled()), table, checkedName);
        catalog.checkSchemaExists(session, newName.getSchemaName());
        catalog.tables().forgetCached(session, newName);
        if (!nameComesFree && catalog.tables().exists(session, newName)
                && !catalog.tables().standsFor(session, newName, table.location())) {
            throw new TrinoException(TABLE_ALREADY_EXISTS, "Table %s already exists. Pass another new_name"
                    .formatted(catalog.qualify(newName)));
        }
        Optional<CatalogTable> parent = newBranch.map(branch -> tableFor(session, table, branch));
        CatalogTable entry = new CatalogTable(newName, table.location(), table.managed(), parent.map(CatalogTable::location));
        return () -> {
            new Drops(session, catalog, caller.checkCancelled())
                    .undrop(table, entry, () -> Expiries.clear(session, () -> catalog.tables().findOpen(session, newName)
                            .filter(found -> found.root().equals(table.location()))
                            // Whoever brings it back wants it, and the next upkeep would drop it again
                            .filter(found -> !newName.equals(name) || found.expiry().filter(Instant.now()::isAfter).isPresent())));
            new BranchNames(session, catalog, caller.checkCancelled()).followAll(parent.orElse(entry));
        };
    }

    // As a branch of any other table, it would show its rows to that table's readers.
    private CatalogTable tableFor(ConnectorSession session, DroppedTable branch, BranchName newName)
    {
        Set<String> ancestors = catalog.log(session, branch.location()).findLatest().flatMap(Lineage::of).map(Lineage::ancestors)
                .orElse(Set.of());
        return catalog.tables().branches().findTable(session, newName.table())
                .filter(table -> branch.branchOf().equals(Optional.of(table.location())))
                .filter(table -> table.managed() || ancestors.contains(catalog.tables().open(session, table).tableId()))
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_INVALID_BRANCH, ("%s can't come back as a branch of %s, which is not "
                        + "the table that it was made in. Undrop that table first, or pass a new_name without @ to get a table")
                        .formatted(branch.name(), catalog.qualify(newName.table()))));
    }

    private void checkCanRead(Call call, DroppedTable table, SchemaTableName name)
    {
        if (table.metadataFile().isPresent()) {
            access.checkForeignAllowed(catalog, name);
            IcebergSources.checkCanReadAll(call, name, IcebergTable.read(catalog.storage(call.session()), table.metadataFile().get())
                    .metadata().schema());
        }
        else {
            Snapshot found = catalog.log(call.session(), table.location()).findLatest()
                    .filter(latest -> table.managed() || table.tableId().equals(Optional.of(latest.tableId())))
                    .orElseThrow(() -> new TrinoException(DELTA_CLONE_NOT_RECOVERABLE, "%s no longer holds the table that was dropped as %s"
                            .formatted(table.location(), table.name())));
            call.rights().checkCanReadAll(name, found);
        }
    }

    /**
     * Takes an administrator's word that a clone's folder, or another catalog's registry, will not come back.
     */
    public void forget(ConnectorSession session, Supplier<StoragePath> location)
    {
        if (!isAdministrator(session)) {
            throw new AccessDeniedException("Cannot forget a clone: only the users in delta.clone.administrators may");
        }
        StoragePath folder = location.get();
        Registry registry = catalog.registry(session);
        try (Cleanup cleanup = catalog.leases().beginCleanup(session.getIdentity(), folder)) {
            if (cleanup.hasRunningJob() || TableFolders.isAnyTable(registry.storage(), folder) || registry.at(folder).isMarked()) {
                throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT,
                        ("Argument location names %s, which is not gone. To give up a clone that "
                                + "is still there, register it if need be and drop it").formatted(folder));
            }
            cleanup.checkHeld();
            if (!registry.searchAndForget(folder)) {
                throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT,
                        ("Argument location names %s, of which the registry of catalog %s knows "
                                + "nothing. Give the folder as the error that sent you here spells it, and call the clone's own catalog")
                                .formatted(folder, catalog.name()));
            }
        }
        new SnapshotPins(session, catalog).releaseUnneeded(folder);
    }

    private boolean isAdministrator(ConnectorSession session)
    {
        return catalog.config().getAdministrators().contains(session.getUser());
    }
}
