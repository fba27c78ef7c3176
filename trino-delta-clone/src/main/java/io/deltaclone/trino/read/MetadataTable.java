package io.deltaclone.trino.read;

import io.deltaclone.catalog.OpenDeltaTable;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;

/**
 * A table about a table, which users query as {@code "orders$suffix"}. Bind one into the set of these to add it.
 */
public interface MetadataTable
{
    String suffix();

    /**
     * Called several times a query, also while it is only planned, so read no rows yet.
     */
    SystemTable open(ConnectorSession session, OpenDeltaTable table);

    default SchemaTableName nameFor(OpenDeltaTable table)
    {
        SchemaTableName name = table.table().name();
        return new SchemaTableName(name.getSchemaName(), name.getTableName() + "$" + suffix());
    }
}
