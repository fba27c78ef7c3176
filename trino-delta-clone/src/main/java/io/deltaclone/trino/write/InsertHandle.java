package io.deltaclone.trino.write;

import io.deltaclone.write.common.WriteTarget;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;

/**
 * @param columns the names of the columns that the pages hold
 */
public record InsertHandle(SchemaTableName name, WriteTarget target, List<String> columns)
        implements ConnectorInsertTableHandle
{
    @Override
    public String toString()
    {
        return name.toString();
    }
}
