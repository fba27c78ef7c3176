package io.deltaclone.trino.write;

import io.deltaclone.trino.ddl.NewTable;
import io.deltaclone.write.common.WriteId;
import io.deltaclone.write.common.WriteTarget;
import io.trino.spi.connector.ConnectorOutputTableHandle;

import java.util.List;

public record CreateHandle(NewTable table, WriteId id)
        implements ConnectorOutputTableHandle
{
    WriteTarget target()
    {
        return new WriteTarget(id, table.location(), table.definition(), List.of());
    }

    @Override
    public String toString()
    {
        return table.table().name().toString();
    }
}
