package io.deltaclone.trino.clone;

import io.deltaclone.job.copy.Transfer;
import io.trino.spi.connector.ConnectorSplit;

import static io.airlift.slice.SizeOf.estimatedSizeOf;

/**
 * One file for a worker to copy.
 */
public record CopySplit(Transfer transfer, long reusableSinceMillis)
        implements ConnectorSplit
{
    @Override
    public long getRetainedSizeInBytes()
    {
        return estimatedSizeOf(transfer.from().path()) + estimatedSizeOf(transfer.to().path());
    }
}
