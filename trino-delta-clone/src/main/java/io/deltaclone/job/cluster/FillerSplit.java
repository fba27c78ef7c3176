package io.deltaclone.job.cluster;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

/**
 * Does nothing but make up a batch that the engine will schedule.
 *
 * @param position in its batch; the engine can't send a split without a field
 */
public record FillerSplit(int position)
        implements ConnectorSplit
{
    @JsonIgnore
    @Override
    public SplitWeight getSplitWeight()
    {
        return SplitWeight.fromRawValue(1);
    }

    @JsonIgnore
    @Override
    public long getRetainedSizeInBytes()
    {
        return SizeOf.instanceSize(FillerSplit.class);
    }
}
