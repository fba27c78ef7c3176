package io.deltaclone.trino;

import io.deltaclone.scan.TableHandle;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;

/**
 * Stands for a table whose log can't be read, so that it can still be dropped or renamed. Any other use raises the failure.
 */
record UnreadableTable(SchemaTableName name, TrinoException failure)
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
