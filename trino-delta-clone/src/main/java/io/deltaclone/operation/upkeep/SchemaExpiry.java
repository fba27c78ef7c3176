package io.deltaclone.operation.upkeep;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.lifecycle.SchemaDrop;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.protect.registry.SchemaRecord;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Drops what is left of a cloned schema whose time has passed, once its clones have gone: the tables that were built in it, its views,
 * and the schema itself. Anything that was meant to last keeps all the rest.
 *
 * @param dropsSchemas false to delete only the records of schemas that are gone
 */
record SchemaExpiry(Call call, CloneCatalog catalog, AutomaticDrops drops, boolean dropsSchemas)
{
    void maintain(SchemaRecord record, Predicate<String> inSchema)
    {
        ConnectorSession session = call.session();
        Optional<ClonedSchema.Origin> origin = record.read().origin().filter(found -> found.catalog().equals(catalog.name()));
        if (origin.isEmpty() || !inSchema.test(origin.get().schema())) {
            return;
        }
        String schema = origin.get().schema();
        if (!CloneRights.allowed(() -> call.rights().checkCanDropSchema(schema))) {
            return;
        }
        catalog.tables().forgetCached(session);
        if (!catalog.tables().schemaExists(session, schema) || !catalog.schemaKey(session, schema).equals(record.key())) {
            // A file metastore on a disk that is away shows no schema at all
            if (!catalog.tables().listSchemas(session).isEmpty()) {
                record.deleteMarks();
                record.delete();
            }
        }
        else if (dropsSchemas && hasExpired(origin.get())) {
            expire(record, origin.get());
        }
    }

    // Without its source, the schema may have taken production's place.
    private boolean hasExpired(ClonedSchema.Origin origin)
    {
        return origin.expiresAt().filter(Instant.now()::isAfter).isPresent()
                && (!origin.sourceCatalog().equals(catalog.name())
                || origin.sources().stream().allMatch(source -> catalog.tables().schemaExists(call.session(), source)));
    }

    private void expire(SchemaRecord record, ClonedSchema.Origin origin)
    {
        ConnectorSession session = call.session();
        Set<SchemaTableName> names = catalog.tables().listRelations(session, origin.schema()).keySet();
        List<SchemaTableName> views = catalog.views().listViews(session, origin.schema());
        Optional<StoragePath> folder = catalog.tables().schemaLocation(session, origin.schema());
        List<OpenDeltaTable> tables = catalog.tables().listDeltaTables(session, origin.schema()).stream()
                .map(name -> catalog.open(session, name))
                .filter(table -> table.table().managed() && folder.filter(found -> found.contains(table.root())).isPresent())
                .filter(SchemaExpiry::goesWithSchema)
                .toList();
        if (tables.size() + views.size() < names.size() || !mayDrop(tables, views)) {
            return;
        }
        // A clone_schema may renew the schema at any time
        BooleanSupplier stillExpired = () -> record.read().origin().equals(Optional.of(origin));
        for (OpenDeltaTable table : tables) {
            if (!drops.drop(call, catalog, table, DropCause.SCHEMA_EXPIRY, now -> goesWithSchema(now) && stillExpired.getAsBoolean())) {
                return;
            }
        }
        if (stillExpired.getAsBoolean()) {
            record.forget(views.stream().map(SchemaTableName::getTableName).toList());
            views.forEach(view -> catalog.views().dropView(session, view));
            new SchemaDrop(session, catalog).dropIfEmpty(origin.schema());
        }
    }

    // A clone has an expiry of its own, or has had it lifted.
    private static boolean goesWithSchema(OpenTable table)
    {
        return table.lineage().isEmpty()
                && table.expiry().filter(Instant.now()::isBefore).isEmpty()
                && table instanceof OpenDeltaTable delta
                && !delta.snapshot().definition().isReadOnly();
    }

    private boolean mayDrop(List<OpenDeltaTable> tables, List<SchemaTableName> views)
    {
        return CloneRights.allowed(() -> {
            tables.forEach(table -> call.rights().checkCanDrop(table.name()));
            views.forEach(call.rights()::checkCanDropView);
        });
    }
}
