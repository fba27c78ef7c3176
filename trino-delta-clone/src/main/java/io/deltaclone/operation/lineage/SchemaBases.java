package io.deltaclone.operation.lineage;

import io.deltaclone.catalog.OpenTable;
import io.deltaclone.operation.call.Call;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.protect.registry.SchemaRecord;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.connector.SchemaTableName;

import java.util.Map;
import java.util.Optional;

/**
 * Keeps a cloned schema's record in step when one of its tables is cloned or refreshed on its own.
 */
public final class SchemaBases
{
    private SchemaBases() {}

    /**
     * Empty unless the table is a clone of its namesake in that schema.
     *
     * @param latestVersion the source's
     */
    public static Optional<ClonedSchema.Base> of(Lineage made, String catalog, TableName source, long latestVersion)
    {
        return Optional.of(made)
                .filter(lineage -> lineage.qualifiedSource(catalog).equals(Optional.of(source)))
                .map(lineage -> ClonedSchema.Base.of(source.schema(), new ClonedSchema.TableBase(
                        lineage.sourceTableId(),
                        lineage.sourceVersion(),
                        Math.max(lineage.sourceVersion(), latestVersion))));
    }

    /**
     * Whether the two are namesakes in a cloned schema and its source.
     */
    public static boolean hasBase(Call call, CloneCatalog catalog, SchemaTableName clone, CloneCatalog from, SchemaTableName source)
    {
        if (!clone.getTableName().equals(source.getTableName()) || catalog.qualify(clone).equals(from.qualify(source))) {
            return false;
        }
        SchemaRecord record = catalog.schemaRecord(call.session(), clone.getSchemaName());
        return call.memo().once(() -> record.read().origin(), "origin of", catalog.name(), record.key())
                .filter(origin -> origin.comesFrom(from.name(), source.getSchemaName()))
                .isPresent();
    }

    public static void follow(Call call, CloneCatalog catalog, SchemaTableName clone, CloneCatalog from, SchemaTableName source)
    {
        if (!hasBase(call, catalog, clone, from, source)) {
            return;
        }
        SchemaRecord record = catalog.schemaRecord(call.session(), clone.getSchemaName());
        long latest = from.tables().findOpen(call.session(), source).map(OpenTable::version).orElse(0L);
        catalog.tables().findOpen(call.session(), clone)
                .flatMap(OpenTable::lineage)
                .flatMap(lineage -> of(lineage, catalog.name(), from.qualify(source), latest))
                .ifPresent(base -> record.add(new ClonedSchema(Optional.empty(), Map.of(clone.getTableName(), base))));
    }
}
