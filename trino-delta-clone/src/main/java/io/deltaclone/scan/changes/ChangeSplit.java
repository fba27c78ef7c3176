package io.deltaclone.scan.changes;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.deltaclone.scan.FileSplit;
import io.deltaclone.scan.file.FileScan;
import io.deltaclone.table.action.DeletionVector;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;

import java.util.Optional;

/**
 * Changed rows in a part of one file.
 *
 * @param changeType absent for a change data file, whose rows each say their own
 * @param only see {@link FileScan#only}
 */
public record ChangeSplit(FileSplit part, Optional<String> changeType, Optional<DeletionVector> only, long version, long commitMillis)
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
        return SizeOf.instanceSize(ChangeSplit.class) + part.getRetainedSizeInBytes() + SizeOf.sizeOf(only, vector -> SizeOf.estimatedSizeOf(vector.pathOrInlineDv()));
    }
}
