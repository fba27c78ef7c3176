package io.deltaclone.trino.write;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.write.common.WriteTarget;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorTableHandle;

import java.util.List;
import java.util.Set;

/**
 * @param assignments the names of the columns that each UPDATE clause sets
 */
public record MergeHandle(TableHandle scan, WriteTarget target, List<Set<String>> assignments)
        implements ConnectorMergeTableHandle
{
    @JsonIgnore
    @Override
    public ConnectorTableHandle getTableHandle()
    {
        return scan;
    }

    @Override
    public String toString()
    {
        return scan.toString();
    }
}
