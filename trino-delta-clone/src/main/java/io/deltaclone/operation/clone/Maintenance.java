package io.deltaclone.operation.clone;

import com.google.inject.Inject;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.clone.KnownClones.KnownClone;
import io.deltaclone.operation.clone.iceberg.IcebergClones;
import io.deltaclone.protect.DroppedTable;
import io.deltaclone.protect.Registry;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The daily upkeep of clones, as far as the caller's rights go.
 */
public final class Maintenance
{
    private final CloneCatalog catalog;
    private final KnownClones knownClones;
    private final IcebergClones icebergClones;
    private final TableLifecycle lifecycle;
    private final Detacher detacher;
    private final DroppedFiles droppedFiles;
    private final Operations operations;

    @Inject
    Maintenance(CloneCatalog catalog, KnownClones knownClones, IcebergClones icebergClones, TableLifecycle lifecycle, Detacher detacher, Operations operations)
    {
        this.catalog = catalog;
        this.knownClones = knownClones;
        this.icebergClones = icebergClones;
        this.lifecycle = lifecycle;
        this.detacher = detacher;
        this.droppedFiles = new DroppedFiles(catalog.registries());
        this.operations = operations;
    }

    public void run(Call call, Optional<String> schema)
    {
        ConnectorSession session = call.session();
        Registry registry = catalog.registry(session);
        Predicate<SchemaTableName> inSchema = name -> schema.map(name.getSchemaName()::equals).orElse(true);
        Problems problems = new Problems();
        for (KnownClone clone : knownClones.list(session, call.rights(), inSchema, failure -> problems.add("registry", failure))) {
            call.checkCancelled().run();
            problems.attempt(clone.table().name(), () -> maintain(call, clone));
        }
        icebergClones.maintain(call, inSchema, problems);
        for (String key : registry.dropped().keys()) {
            call.checkCancelled().run();
            problems.attempt("dropped table", () -> registry.dropped().find(key)
                    .filter(table -> inSchema.test(table.name().inCatalog()) && CloneRights.allowed(() -> call.rights().checkCanDrop(table.name().inCatalog())))
                    .filter(table -> !isRegisteredAgain(session, table))
                    .ifPresent(table -> droppedFiles.freeUnneeded(session.getIdentity(), table)));
        }
        problems.attempt("registry", () -> forgetStaleEntries(registry));
        problems.throwIfAny("maintain_clones did all but the following:", false);
    }

    // As by another engine, after a DROP that left the log.
    private boolean isRegisteredAgain(ConnectorSession session, DroppedTable table)
    {
        SchemaTableName name = table.name().inCatalog();
        catalog.tables().forgetCached(session, name);
        return !catalog.tables().isOtherFormat(session, name)
                && catalog.tables().findTable(session, name).filter(found -> found.location().equals(table.location())).isPresent();
    }

    private void maintain(Call call, KnownClone clone)
    {
        ConnectorSession session = call.session();
        SchemaTableName name = clone.table().name();
        DeltaLog log = catalog.log(session, clone.table().location());
        boolean mayDrop = CloneRights.allowed(() -> call.rights().checkCanDrop(name));
        boolean mayRewrite = CloneRights.allowed(() -> call.rights().checkCanRewrite(name));
        // The list may be hours old by now, and the name another table's
        if ((!mayDrop && !mayRewrite) || !catalog.tables().findCurrentTable(session, name).equals(Optional.of(clone.table()))) {
            return;
        }
        Snapshot snapshot = log.latest();
        if (mayDrop && Lineage.expiry(snapshot).filter(Instant.now()::isAfter).isPresent()) {
            operations.track(session, call.checkCancelled(), "expire", clone.entry().source(), catalog.qualify(name), _ -> lifecycle.drop(session, clone.table(), call.checkCancelled()));
        }
        else if (mayRewrite && !clone.entry().borrowsFrom().isEmpty()) {
            operations.track(session, call.checkCancelled(), "rescue", clone.entry().source(), catalog.qualify(name), operation -> {
                if (detacher.finish(session, name, log, Detacher.Scope.AT_RISK, Instant.now(), operation).files() == 0) {
                    operation.skip("No file is at risk that could be copied");
                }
            });
        }
    }

    private static void forgetStaleEntries(Registry registry)
    {
        // A creation's entry stays, since it names the folder that a later try goes on with
        registry.pending().all().forEach((key, pending) -> {
            if (!pending.isLive() && (!pending.isCreation() || registry.isKnownEmpty(pending.location()))) {
                registry.pending().delete(key);
            }
        });
        registry.markers().all().forEach((key, marker) -> {
            if (!marker.isLive()) {
                registry.markers().delete(key);
            }
        });
        registry.clones().all().forEach((key, entry) -> {
            if (registry.isStale(entry) && registry.clones().find(key).equals(Optional.of(entry))) {
                registry.clones().delete(key);
            }
        });
    }
}
