package io.deltaclone.operation.lineage;

import io.deltaclone.catalog.OpenTable;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.ClonedSchema;
import io.deltaclone.protect.registry.SchemaRecord;
import io.deltaclone.storage.Memo;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.connector.ConnectorSession;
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
    public static boolean hasBase(
            ConnectorSession session,
            CloneCatalog catalog,
            SchemaTableName clone,
            CloneCatalog from,
            SchemaTableName source,
            Memo memo)
    {
        if (!clone.getTableName().equals(source.getTableName()) || catalog.qualify(clone).equals(from.qualify(source))) {
            return false;
        }
        SchemaRecord record = catalog.schemaRecord(session, clone.getSchemaName());
        return memo.once(() -> record.read().origin(), "origin of", catalog.name(), record.key())
                .filter(origin -> origin.comesFrom(from.name(), source.getSchemaName()))
                .isPresent();
    }

    public static void follow(
            ConnectorSession session,
            CloneCatalog catalog,
            SchemaTableName clone,
            CloneCatalog from,
            SchemaTableName source,
            Memo memo)
    {
        if (!hasBase(session, catalog, clone, from, source, memo)) {
            return;
        }
        SchemaRecord record = catalog.schemaRecord(session, clone.getSchemaName());
        long latest = from.tables().findOpen(session, source).map(OpenTable::version).orElse(0L);
        catalog.tables().findOpen(session, clone)
                .flatMap(OpenTable::lineage)
                .flatMap(lineage -> of(lineage, catalog.name(), from.qualify(source), latest))
                .ifPresent(base -> record.add(new ClonedSchema(Optional.empty(), Map.of(clone.getTableName(), base))));
    }
}
