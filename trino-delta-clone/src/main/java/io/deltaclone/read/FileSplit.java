package io.deltaclone.read;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

import java.util.ArrayList;
import java.util.List;

/**
 * The row groups of a file that start in a range of bytes.
 *
 * @param weight the share of a full split that this one is
 */
public record FileSplit(DataFile file, long start, long length, double weight)
        implements ConnectorSplit
{
    /**
     * Cuts a file into equal parts of at most the given size.
     */
    public static List<FileSplit> cut(DataFile file, long maxBytes, double minimumWeight)
    {
        long size = Math.max(1, file.size());
        long length = Math.ceilDiv(size, Math.ceilDiv(size, maxBytes));
        double weight = Math.clamp((double) length / maxBytes, minimumWeight, 1);
        List<FileSplit> splits = new ArrayList<>(1);
        for (long start = 0; start < size; start += length) {
            splits.add(new FileSplit(file, start, length, weight));
        }
        return splits;
    }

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
        return SizeOf.instanceSize(FileSplit.class) + file.retainedBytes();
    }
}
