package io.deltaclone.scan.diff;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.deltaclone.scan.FileSplit;
import io.deltaclone.table.action.DeletionVector;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

import java.util.Optional;

/**
 * A part of {@link ChangedRows}.
 */
public record DiffSplit(boolean gained, FileSplit part, Optional<DeletionVector> only)
        implements ConnectorSplit
{
    @JsonIgnore
    @Override
    public SplitWeight getSplitWeight()
    {
        return part.getSplitWeight();
    }

    @JsonIgnore
    @Override
    public long getRetainedSizeInBytes()
    {
        return SizeOf.instanceSize(DiffSplit.class) + part.getRetainedSizeInBytes() + SizeOf.sizeOf(only, vector -> SizeOf.estimatedSizeOf(vector.pathOrInlineDv()));
    }
}
