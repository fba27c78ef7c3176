package io.deltaclone.operation.clone.iceberg;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.format.iceberg.CloneMetadata;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.clone.Call;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.operation.clone.CloneHealth;
import io.deltaclone.operation.clone.CloneRights;
import io.deltaclone.operation.clone.Problems;
import io.deltaclone.operation.clone.SourceStates;
import io.deltaclone.operation.clone.TableLifecycle;
import io.deltaclone.protect.EntryFolder;
import io.deltaclone.protect.IcebergCloneEntry;
import io.deltaclone.protect.PendingClone;
import io.deltaclone.protect.Registry;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.Comparator.comparing;

/**
 * The registry's Iceberg clones that are in this catalog's metastore: their state, and their upkeep.
 */
public final class IcebergClones
{
    private static final Logger log = Logger.get(IcebergClones.class);

    private final CloneCatalog catalog;
    private final SourceStates sources;
    private final TableLifecycle lifecycle;
    private final Operations operations;

    /**
     * @param report empty if the state can't be told
     */
    public record State(SchemaTableName name, IcebergCloneEntry entry, Optional<Lineage> lineage, Optional<Instant> expiry, Optional<CloneHealth.Report> report) {}

    @Inject
    IcebergClones(CloneCatalog catalog, SourceStates sources, TableLifecycle lifecycle, Operations operations)
    {
        this.catalog = catalog;
        this.sources = sources;
        this.lifecycle = lifecycle;
        this.operations = operations;
    }

    /**
     * Those that the user may see.
     *
     * @param unreadable told of each entry that can't be read
     */
    public List<State> list(ConnectorSession session, CloneRights rights, Predicate<SchemaTableName> wanted, Consumer<TrinoException> unreadable)
    {
        EntryFolder<IcebergCloneEntry> entries = catalog.registry(session).icebergClones();
        Predicate<SchemaTableName> shown = name -> wanted.test(name) && !rights.visible(List.of(name)).isEmpty();
        List<State> states = new ArrayList<>();
        for (String key : entries.keys()) {
            try {
                entries.find(key).flatMap(entry -> describe(session, entry, shown)).ifPresent(states::add);
            }
            catch (TrinoException e) {
                unreadable.accept(e);
            }
        }
        states.sort(comparing(state -> state.name().toString()));
        return states;
    }

    private Optional<State> describe(ConnectorSession session, IcebergCloneEntry entry, Predicate<SchemaTableName> shown)
    {
        SchemaTableName name = entry.name().inCatalog();
        try {
            Optional<IcebergTables.Named> found = new IcebergTables(session, catalog).findAgain(name, entry.location(), entry.tableId()).filter(clone -> shown.test(clone.name()));
            Optional<Lineage> lineage = found.flatMap(clone -> IcebergLineage.of(clone.table()));
            boolean endangers = found.filter(clone -> CloneMetadata.endangersLenders(clone.table().metadata())).isPresent();
            if (lineage.isEmpty() && !endangers) {
                return Optional.empty();
            }
            name = found.orElseThrow().name();
            IcebergTable clone = found.orElseThrow().table();
            CloneHealth.Report report = new IcebergHealth(clone, entry.borrowsFrom(), () -> lineage.flatMap(known -> sources.retention(session, IcebergLineage.source(known, catalog)))).report(endangers);
            return Optional.of(new State(name, entry, lineage, IcebergLineage.expiry(clone), Optional.of(report)));
        }
        catch (TrinoException e) {
            log.warn(e, "Can't tell the state of clone %s", name);
            return Optional.of(new State(name, entry, Optional.empty(), Optional.empty(), Optional.empty())).filter(state -> shown.test(state.name()));
        }
    }

    /**
     * Drops expired clones, forgets dropped ones, and releases the tags that no clone needs.
     */
    public void maintain(Call call, Predicate<SchemaTableName> inSchema, Problems problems)
    {
        ConnectorSession session = call.session();
        Registry registry = catalog.registry(session);
        Predicate<TableName> mayDrop = name -> inSchema.test(name.inCatalog()) && CloneRights.allowed(() -> call.rights().checkCanDrop(name.inCatalog()));
        for (String key : registry.icebergClones().keys()) {
            call.checkCancelled().run();
            problems.attempt("Iceberg clone", () -> registry.icebergClones().find(key).filter(entry -> mayDrop.test(entry.name())).ifPresent(entry -> maintain(call, entry, mayDrop)));
        }
        for (String key : registry.pins().keys()) {
            call.checkCancelled().run();
            problems.attempt("pinned snapshot", () -> registry.pins().find(key).filter(pin -> mayDrop.test(pin.cloneName())).ifPresent(new SnapshotPins(session, catalog)::releaseIfUnneeded));
        }
    }

    private void maintain(Call call, IcebergCloneEntry entry, Predicate<TableName> mayDrop)
    {
        ConnectorSession session = call.session();
        Registry registry = catalog.registry(session);
        IcebergTables tables = new IcebergTables(session, catalog);
        if (registry.pendingFor(entry.name()).values().stream().anyMatch(PendingClone::isLive)) {
            return;
        }
        if (tables.isGone(entry.location())) {
            registry.icebergClones().delete(Registry.keyOf(entry.location()));
            return;
        }
        Optional<IcebergTables.Named> found = tables.findAgain(entry.name().inCatalog(), entry.location(), entry.tableId()).filter(clone -> mayDrop.test(catalog.qualify(clone.name())));
        found.filter(clone -> CloneMetadata.endangersLenders(clone.table().metadata())).ifPresent(clone -> disableGarbageCollection(tables, clone));
        found.filter(clone -> IcebergLineage.expiry(clone.table()).filter(Instant.now()::isAfter).isPresent())
                .ifPresent(clone -> operations.track(session, call.checkCancelled(), "expire", entry.source(), catalog.qualify(clone.name()), operation -> {
                    // A DROP reads no Iceberg clone's manifests, so it could only keep everything
                    if (entry.managed() && hasIcebergBorrowers(session, entry)) {
                        operation.skip("Another Iceberg clone borrows from it");
                        return;
                    }
                    lifecycle.drop(session, new CatalogTable(clone.name(), entry.location(), entry.managed()), call.checkCancelled());
                    registry.icebergClones().delete(Registry.keyOf(entry.location()));
                }));
    }

    private static void disableGarbageCollection(IcebergTables tables, IcebergTables.Named clone)
    {
        TableMetadata guarded = TableMetadata.buildFrom(clone.table().metadata()).setProperties(Map.of(TableProperties.GC_ENABLED, "false")).build();
        if (!tables.commit(clone.name(), clone.table(), guarded, Optional.empty())) {
            throw new TrinoException(TRANSACTION_CONFLICT, "%s was changed while its gc.enabled was being set to false again. Call maintain_clones once more before you drop it".formatted(clone.name()));
        }
    }

    private boolean hasIcebergBorrowers(ConnectorSession session, IcebergCloneEntry lender)
    {
        return catalog.registries().concerning(session.getIdentity(), lender.location()).stream().anyMatch(registry ->
                registry.pending().all().values().stream().anyMatch(pending -> pending.isLive() && pending.sourceLocation().equals(lender.location()))
                        || !registry.icebergBorrowersOf(lender.location()).isEmpty());
    }
}
