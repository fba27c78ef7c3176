package io.deltaclone.connector;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.read.TableHandle;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorTableHandle;

/**
 * Stands for a table whose log can't be read, so that it can still be dropped or renamed. Any other use raises the failure.
 */
record UnreadableTable(CatalogTable table, TrinoException failure)
        implements ConnectorTableHandle
{
    static TableHandle readable(ConnectorTableHandle handle)
    {
        if (handle instanceof UnreadableTable unreadable) {
            throw unreadable.failure();
        }
        return (TableHandle) handle;
    }
}
