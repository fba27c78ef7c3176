package io.deltaclone.job.cluster;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

/**
 * Has no work, but gets the engine to schedule the splits before it.
 *
 * @param weight raw
 */
public record FillerSplit(long weight)
        implements ConnectorSplit
{
    /**
     * Makes up a batch.
     */
    static final FillerSplit LIGHT = new FillerSplit(1);
    /**
     * Fits in no task with others. Under {@code retry_policy=TASK}, a failed task is retried only once no more splits can join it.
     */
    static final FillerSplit HEAVY = new FillerSplit(SplitWeight.rawValueForStandardSplitCount(10_000));

    @JsonIgnore
    @Override
    public SplitWeight getSplitWeight()
    {
        return SplitWeight.fromRawValue(weight);
    }

    @JsonIgnore
    @Override
    public long getRetainedSizeInBytes()
    {
        return SizeOf.instanceSize(FillerSplit.class);
    }
}
