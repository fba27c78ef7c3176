package io.deltaclone.clone;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.storage.StorageFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.io.IOException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * What happens to a table's files when its name comes, changes or goes.
 */
public class TableLifecycle
{
    private final TableCatalog catalog;
    private final StorageFactory storages;

    @Inject
    TableLifecycle(TableCatalog catalog, StorageFactory storages)
    {
        this.catalog = catalog;
        this.storages = storages;
    }

    public void drop(ConnectorSession session, CatalogTable table)
    {
        catalog.dropTable(session, table.name());
        if (table.managed()) {
            try {
                storages.create(session.getIdentity()).deleteFolder(table.location());
            }
            catch (IOException e) {
                throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Table %s is dropped, but its files are not all deleted: %s. Delete the folder %s".formatted(table.name(), e.getMessage(), table.location()), e);
            }
        }
    }

    public void registered(ConnectorSession session, CatalogTable table) {}

    public void renamed(ConnectorSession session, CatalogTable table, SchemaTableName newName) {}
}
