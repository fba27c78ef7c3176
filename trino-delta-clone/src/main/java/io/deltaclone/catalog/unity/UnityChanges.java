package io.deltaclone.catalog.unity;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.CatalogRules;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.unitycatalog.client.api.SchemasApi;
import io.unitycatalog.client.api.TablesApi;
import io.unitycatalog.client.delta.api.DeltaTablesApi;
import io.unitycatalog.client.delta.model.DeltaRenameTableRequest;
import io.unitycatalog.client.model.CreateSchema;
import io.unitycatalog.client.model.CreateTable;
import io.unitycatalog.client.model.SchemaInfo;
import io.unitycatalog.client.model.TableInfo;

import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

import static io.deltaclone.catalog.unity.TableInfos.has;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

/**
 * The requests that create, drop and rename in Unity Catalog. Each comes with the look that tells, after a lost reply, whether it was
 * carried out.
 */
final class UnityChanges
{
    private static final String QUERY_ID = "trino_query_id";

    private final UnityApi api;
    private final UnityEntries entries;
    private final StagingTables staging;
    private final SchemasApi schemas;
    private final TablesApi tables;
    private final DeltaTablesApi deltaTables;

    @Inject
    UnityChanges(UnityApi api, UnityEntries entries, StagingTables staging)
    {
        this.api = api;
        this.entries = entries;
        this.staging = staging;
        this.schemas = new SchemasApi(api.client());
        this.tables = new TablesApi(api.client());
        this.deltaTables = new DeltaTablesApi(api.client());
    }

    void createSchema(String schema, Optional<StoragePath> location, String queryId)
    {
        CreateSchema request = new CreateSchema().catalogName(api.catalog()).name(schema).putPropertiesItem(QUERY_ID, queryId);
        location.map(UnityEntries::toUrl).ifPresent(request::storageRoot);
        try {
            api.change(
                    "create the schema " + schema,
                    () -> schemas.createSchema(request),
                    () -> entries.findSchema(schema).filter(found -> has(found.getProperties(), QUERY_ID, queryId)).isPresent(),
                    "SHOW SCHEMAS tells whether it is there");
        }
        catch (UnityFailure e) {
            throw e.isAlreadyExists() ? new TrinoException(SCHEMA_ALREADY_EXISTS, "Schema '%s' already exists".formatted(schema), e) : e;
        }
    }

    void dropSchema(String schema, SchemaInfo entry)
    {
        api.change(
                "drop the schema " + schema,
                () -> schemas.deleteSchema(api.catalog() + "." + entry.getName(), false),
                () -> entries.findSchema(schema).filter(found -> Objects.equals(found.getSchemaId(), entry.getSchemaId())).isEmpty(),
                "SHOW SCHEMAS tells whether it is gone");
    }

    /**
     * @param schema as the server spells it
     */
    void createTable(CatalogTable table, String schema, Snapshot latest, String queryId, BooleanSupplier isDone)
    {
        boolean catalogManaged = CatalogRules.of(latest.definition()).isManaged();
        CreateTable request = TableInfos.newEntry(table, latest.definition())
                .catalogName(api.catalog())
                .schemaName(schema)
                .putPropertiesItem(QUERY_ID, queryId);
        try {
            api.change(
                    "create the table " + table.name(),
                    catalogManaged ? staging.promotion(schema, request.getName(), latest) : () -> tables.createTable(request),
                    isDone,
                    "If the table is missing, its files are at %s: %srun the statement again"
                            .formatted(table.location(), catalogManaged ? "" : "register them, or "));
        }
        catch (UnityFailure e) {
            throw e.isAlreadyExists() ? alreadyExists(table.name(), e) : e;
        }
    }

    boolean dropTable(SchemaTableName name, TableInfo entry)
    {
        try {
            return api.change(
                    "drop the table " + name,
                    () -> tables.deleteTable(String.join(".", entry.getCatalogName(), entry.getSchemaName(), entry.getName())),
                    () -> entries.findTable(name).filter(found -> Objects.equals(found.getTableId(), entry.getTableId())).isEmpty(),
                    "SHOW TABLES tells whether it is gone");
        }
        catch (UnityFailure e) {
            throw e.isNotFound() ? new TableNotFoundException(name) : e;
        }
    }

    /**
     * @param unchangedEntry looks the table up, and fails if its name has become another's
     */
    void renameTable(SchemaTableName name, SchemaTableName newName, Supplier<TableInfo> unchangedEntry, BooleanSupplier isDone)
    {
        TableInfo entry = unchangedEntry.get();
        DeltaRenameTableRequest request = new DeltaRenameTableRequest().newName(newName.getTableName());
        try {
            api.change(
                    "rename the table " + name,
                    () -> {
                        // At a second try the name may be another table's
                        TableInfo _ = unchangedEntry.get();
                        deltaTables.renameTable(entry.getCatalogName(), entry.getSchemaName(), entry.getName(), request);
                        return null;
                    },
                    isDone,
                    "SHOW TABLES tells which name it has");
        }
        catch (UnityFailure e) {
            if (e.isUnknownRequest()) {
                throw new TrinoException(NOT_SUPPORTED, "Renaming a table is not supported by this Unity Catalog server. "
                        + "Make a deep_clone of %s under the new name".formatted(name), e);
            }
            throw e.isAlreadyExists() ? alreadyExists(newName, e) : e;
        }
    }

    private static TrinoException alreadyExists(SchemaTableName name, UnityFailure cause)
    {
        return new TrinoException(TABLE_ALREADY_EXISTS, "Table already exists: '%s'".formatted(name), cause);
    }
}
