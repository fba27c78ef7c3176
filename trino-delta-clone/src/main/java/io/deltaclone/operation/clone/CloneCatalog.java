package io.deltaclone.operation.clone;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.IcebergEntries;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.catalog.ViewCatalog;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.job.copy.CloneConfig;
import io.deltaclone.protect.Registries;
import io.deltaclone.protect.Registry;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;

/**
 * All that cloning needs of one catalog. A clone has two of these, its source's and its target's, which are often the same.
 */
public record CloneCatalog(CatalogName catalogName, TableCatalog tables, ViewCatalog views, IcebergEntries icebergEntries, StorageFactory storages, DeltaLogs logs, Registries registries, CloneConfig config)
{
    @Inject
    public CloneCatalog {}

    public String name()
    {
        return catalogName.toString();
    }

    public TableName qualify(SchemaTableName name)
    {
        return TableName.of(name(), name);
    }

    public Storage storage(ConnectorSession session)
    {
        return storages.create(session.getIdentity());
    }

    public DeltaLog log(ConnectorSession session, StoragePath table)
    {
        return logs.open(session.getIdentity(), table);
    }

    public Registry registry(ConnectorSession session)
    {
        return registries.own(session.getIdentity());
    }

    public CatalogTable table(ConnectorSession session, SchemaTableName name)
    {
        checkSchemaExists(session, name.getSchemaName());
        return tables.findCurrentTable(session, name).orElseThrow(() -> tables.exists(session, name)
                ? new TrinoException(DELTA_CLONE_NOT_A_DELTA_TABLE, "%s is a view, not a table. Name a Delta table; clone_schema copies views".formatted(qualify(name)))
                : new TrinoException(TABLE_NOT_FOUND, "Table %s does not exist. Check the name with SHOW TABLES".formatted(qualify(name))));
    }

    public void checkSchemaExists(ConnectorSession session, String schema)
    {
        if (!tables.schemaExists(session, schema)) {
            throw new TrinoException(SCHEMA_NOT_FOUND, "Schema %s does not exist in catalog %s. Check the name, or run CREATE SCHEMA first".formatted(schema, name()));
        }
    }
}
