package io.deltaclone.job.cluster;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

import java.util.List;

/**
 * Some tasks for a worker, as {@link TaskJson} writes them.
 *
 * @param catalog the one whose storage reaches the mailbox
 * @param routine the number under which it is posted there
 * @param weight in full splits
 */
public record TaskSplit(
        String catalog,
        StoragePath mailbox,
        long number,
        String routineClass,
        long routine,
        List<String> tasks,
        int weight)
        implements ConnectorSplit
{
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
        return SizeOf.instanceSize(TaskSplit.class) + SizeOf.estimatedSizeOf(tasks, SizeOf::estimatedSizeOf);
    }
}
