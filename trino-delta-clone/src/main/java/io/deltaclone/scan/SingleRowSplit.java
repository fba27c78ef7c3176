package io.deltaclone.scan;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.trino.spi.connector.ConnectorSplit;

/**
 * The one row of a scan that the log has already answered.
 */
public record SingleRowSplit(long version)
        implements ConnectorSplit
{
    @JsonIgnore
    @Override
    public long getRetainedSizeInBytes()
    {
        return SizeOf.instanceSize(SingleRowSplit.class);
    }
}
