package io.deltaclone.scan;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

import java.util.List;

/**
 * Small files that are read one after another, since a split costs the engine more than reading one of them does.
 */
public record SplitBundle(List<FileSplit> parts, double weight)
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
        return SizeOf.instanceSize(SplitBundle.class) + SizeOf.estimatedSizeOf(parts, FileSplit::getRetainedSizeInBytes);
    }
}
