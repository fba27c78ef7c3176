package io.deltaclone.operation.clone;

import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.clone.iceberg.SnapshotPins;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneEntry;
import io.deltaclone.protect.CloneNeeds;
import io.deltaclone.protect.DroppedTable;
import io.deltaclone.protect.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.lineage.CloneKind;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Keeps the registry, and the files that clones need, in step with tables that are dropped, registered or renamed.
 */
public final class TableLifecycle
{
    private static final Logger log = Logger.get(TableLifecycle.class);

    private final CloneCatalog catalog;
    private final DroppedFiles droppedFiles;

    @Inject
    TableLifecycle(CloneCatalog catalog)
    {
        this.catalog = catalog;
        this.droppedFiles = new DroppedFiles(catalog.registries());
    }

    /**
     * Drops the catalog's entry and, of a managed table, the files that no clone needs.
     */
    public void drop(ConnectorSession session, CatalogTable table, Runnable checkCancelled)
    {
        new SnapshotPins(session, catalog).thenRelease(table.location(), () -> dropWithFiles(session, table, checkCancelled));
    }

    private void dropWithFiles(ConnectorSession session, CatalogTable table, Runnable checkCancelled)
    {
        Registry registry = catalog.registry(session);
        TableName name = catalog.qualify(table.name());
        forgetUnfinishedWork(registry, name, table);
        if (!table.managed()) {
            catalog.tables().dropTable(session, table.name());
            tolerate(name, () -> changeNames(registry, table, names -> Sets.difference(names, Set.of(name))));
            return;
        }
        registry.storage().checkAllowed(table.location());
        try (Cleanup cleanup = catalog.registries().beginNameChange(session.getIdentity(), table.location(), checkCancelled)) {
            Optional<CloneNeeds> needs = droppedFiles.needsIfKnown(cleanup);
            catalog.tables().checkUnchanged(session, table);
            cleanup.checkHeld();
            catalog.tables().dropTable(session, table.name());
            try {
                droppedFiles.dispose(registry, cleanup, new DroppedTable(name, table.location(), Instant.now()), needs);
            }
            catch (IOException | UncheckedIOException | TrinoException e) {
                tolerate(name, () -> changeNames(registry, table, names -> Sets.difference(names, Set.of(name))));
                throw new TrinoException(e instanceof TrinoException known ? known::getErrorCode : DELTA_CLONE_STORAGE_ERROR, "%s was dropped, but some of its files remain in %s: %s. Call maintain_clones, and delete what it leaves if no clone needs it"
                        .formatted(name, table.location(), Throwables.getRootCause(e).getMessage()), e);
            }
        }
        tolerate(name, () -> registry.clones().delete(Registry.keyOf(table.location())));
    }

    /**
     * Puts a table that borrows files under protection, whichever engine made it.
     */
    public void registered(ConnectorSession session, CatalogTable table)
    {
        Registry registry = catalog.registry(session);
        Snapshot snapshot = registry.log(table.location()).latest();
        // A DROP that stopped half way must not be finished on a table that is in use again
        if (registry.dropped().find(Registry.keyOf(table.location())).isPresent()) {
            registry.dropped().delete(Registry.keyOf(table.location()));
            catalog.registries().awaitCleanups(session.getIdentity(), List.of(table.location()), () -> {});
            snapshot = registry.log(table.location()).latest();
        }
        Optional<Lineage> lineage = Lineage.of(snapshot);
        Lenders lenders = new Lenders(registry.storage(), table.location(), List.of());
        try (Stream<FileAction> needed = snapshot.filesAndTombstones(snapshot.tombstoneCutoff(), false)) {
            needed.forEach(lenders::addAll);
        }
        if (lineage.isEmpty() && lenders.folders().isEmpty()) {
            return;
        }
        registry.forgetTriesAt(table.location(), registry.pending().all());
        CloneEntry entry = new CloneEntry(
                table.location(),
                Set.of(catalog.qualify(table.name())),
                lineage.map(Lineage::kind).orElse(CloneKind.SHALLOW),
                lineage.map(Lineage::source).orElseGet(() -> lenders.folders().iterator().next().toString()),
                lenders.folders(),
                lineage.map(Lineage::ancestors).orElseGet(() -> tableIds(registry, lenders.folders())),
                lineage.isEmpty(),
                Optional.empty(),
                catalog.registries().newLeaseEnd());
        registry.put(registry.cloneAt(table.location()).map(earlier -> entry.mergedWith(withoutFormerNames(session, earlier))).orElse(entry));
    }

    public void rename(ConnectorSession session, CatalogTable table, SchemaTableName newName, Runnable checkCancelled)
    {
        if (!table.managed()) {
            renameEverywhere(session, table, newName, () -> {});
            return;
        }
        try (Cleanup turn = catalog.registries().beginNameChange(session.getIdentity(), table.location(), checkCancelled)) {
            renameEverywhere(session, table, newName, turn::checkHeld);
        }
    }

    // The registry learns the new name first: a clone that it knows by no living name would never be rescued or expired.
    private void renameEverywhere(ConnectorSession session, CatalogTable table, SchemaTableName newName, Runnable checkTurn)
    {
        Registry registry = catalog.registry(session);
        TableName from = catalog.qualify(table.name());
        TableName to = catalog.qualify(newName);
        // Otherwise a later clone to the old name could adopt this folder
        registry.forgetTriesAt(table.location(), registry.pendingFor(from));
        changeNames(registry, table, names -> Sets.union(names, Set.of(to)));
        try {
            checkTurn.run();
            catalog.tables().renameTable(session, table, newName);
        }
        catch (TrinoException e) {
            if (!Failures.isOutcomeUnknown(e)) {
                tolerate(from, () -> changeNames(registry, table, names -> Sets.filter(names, name -> !name.equals(to) || catalog.tables().exists(session, newName))));
            }
            throw e;
        }
        tolerate(from, () -> changeNames(registry, table, names -> Sets.difference(names, Set.of(from))));
    }

    private CloneEntry withoutFormerNames(ConnectorSession session, CloneEntry entry)
    {
        return entry.withNames(Sets.filter(entry.names(), name -> !name.catalog().equals(catalog.name()) || catalog.tables().exists(session, name.inCatalog())));
    }

    private static void changeNames(Registry registry, CatalogTable table, UnaryOperator<Set<TableName>> change)
    {
        registry.cloneAt(table.location()).ifPresent(entry -> registry.put(entry.withNames(change.apply(entry.names()))));
    }

    private static void forgetUnfinishedWork(Registry registry, TableName name, CatalogTable table)
    {
        tolerate(name, () -> registry.forgetTriesAt(table.location(), registry.pendingFor(name)));
    }

    // The tables that another engine's clone borrows from are all that is known of its descent.
    private static Set<String> tableIds(Registry registry, Set<StoragePath> lenders)
    {
        Set<String> ids = new HashSet<>();
        for (StoragePath folder : lenders) {
            try {
                registry.log(folder).findLatest().ifPresent(lender -> ids.add(lender.tableId()));
            }
            catch (TrinoException e) {
                log.debug(e, "Can't read the table at %s", folder);
            }
        }
        return ids;
    }

    private static void tolerate(TableName table, Runnable bookkeeping)
    {
        try {
            bookkeeping.run();
        }
        catch (TrinoException e) {
            log.warn(e, "Could not update the clone registry for %s", table);
        }
    }
}
