package io.deltaclone.job.cluster;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

/**
 * Has no work, but gets the engine to schedule the splits before it.
 *
 * @param weight in full splits
 */
public record FillerSplit(double weight)
        implements ConnectorSplit
{
    /**
     * Makes up a batch.
     */
    static final FillerSplit LIGHT = new FillerSplit(0.01);
    /**
     * Fits in no task with others. Under {@code retry_policy=TASK}, a failed task is retried only once no more splits can join it.
     */
    static final FillerSplit HEAVY = new FillerSplit(10_000);

    @JsonIgnore
    @Override
    public SplitWeight getSplitWeight()
    {
        return SplitWeight.fromProportion(weight);
    }

    @JsonIgnore
    @Override
    public long getRetainedSizeInBytes()
    {
        return SizeOf.instanceSize(FillerSplit.class);
    }
}
