package io.deltaclone.scan;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.deltaclone.scan.skipping.DataFile;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The row groups of a file that start in a range of bytes.
 *
 * @param weight the share of a full split that this one is
 * @param sticky whether it should go to the same worker each time, whose cache then holds it
 */
public record FileSplit(DataFile file, long start, long length, double weight, boolean sticky)
        implements ConnectorSplit
{
    private static final int MAX_PARTS = 10_000;

    /**
     * Cuts a file into equal parts of about the given size. The last has no end, so that a wrong size in the log loses no rows.
     */
    public static List<FileSplit> cut(DataFile file, long maxBytes, double minimumWeight, boolean sticky)
    {
        long size = Math.max(1, file.size());
        long parts = Math.min(Math.ceilDiv(size, maxBytes), MAX_PARTS);
        long length = Math.ceilDiv(size, parts);
        double weight = Math.clamp((double) length / maxBytes, minimumWeight, 1);
        List<FileSplit> splits = new ArrayList<>(1);
        for (long part = 0; part < parts; part++) {
            splits.add(new FileSplit(file, part * length, part == parts - 1 ? Long.MAX_VALUE : length, weight, sticky));
        }
        return splits;
    }

    // By the file's name, since a source and its clones spell the rest of its path differently
    @JsonIgnore
    @Override
    public Optional<String> getAffinityKey()
    {
        return sticky
                ? Optional.of(file.path().substring(file.path().lastIndexOf('/') + 1) + ":" + file.size() + ":" + start)
                : Optional.empty();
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
