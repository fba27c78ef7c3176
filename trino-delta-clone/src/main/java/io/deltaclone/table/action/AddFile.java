package io.deltaclone.table.action;

import io.airlift.slice.Slice;
import org.jspecify.annotations.Nullable;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * @param partitionValues by physical column name; a null value is null or absent
 * @param stats JSON in UTF-8, often a view into a batch: {@link #withoutStats} before keeping many of these
 */
public record AddFile(
        String path,
        Map<String, @Nullable String> partitionValues,
        long size,
        long modificationTime,
        boolean dataChange,
        Optional<Slice> stats,
        Map<String, @Nullable String> tags,
        Optional<DeletionVector> deletionVector,
        Optional<RowIds> rowIds,
        Optional<String> clusteringProvider)
        implements FileAction
{
    /**
     * A file that has just been written. The commit assigns its row ids.
     */
    public static AddFile written(
            String path,
            Map<String, @Nullable String> partitionValues,
            long size,
            long modificationTime,
            Slice stats,
            Map<String, @Nullable String> tags)
    {
        return new AddFile(path, partitionValues, size, modificationTime, true, Optional.of(stats), tags, Optional.empty(), Optional.empty(), Optional.empty());
    }

    /**
     * Rows in the data file, deleted ones included.
     */
    public OptionalLong physicalRows()
    {
        return stats.isPresent() ? RowCounts.numRecords(stats.get()) : OptionalLong.empty();
    }

    public long deletedRows()
    {
        return deletionVector.map(DeletionVector::cardinality).orElse(0L);
    }

    /**
     * The action that takes exactly this logical file away again.
     */
    public RemoveFile remove(long deletionTimestamp, boolean dataChange)
    {
        return new RemoveFile(path, deletionTimestamp, dataChange, Optional.of(partitionValues), OptionalLong.of(size), deletionVector, rowIds);
    }

    public AddFile withLocation(String path, Optional<DeletionVector> deletionVector)
    {
        return new AddFile(path, partitionValues, size, modificationTime, dataChange, stats, tags, deletionVector, rowIds, clusteringProvider);
    }

    public AddFile withDataChange(boolean dataChange)
    {
        return new AddFile(path, partitionValues, size, modificationTime, dataChange, stats, tags, deletionVector, rowIds, clusteringProvider);
    }

    public AddFile withStats(Optional<Slice> stats)
    {
        return new AddFile(path, partitionValues, size, modificationTime, dataChange, stats, tags, deletionVector, rowIds, clusteringProvider);
    }

    public AddFile withoutStats()
    {
        return withStats(Optional.empty());
    }

    public AddFile withRowIds(Optional<RowIds> rowIds)
    {
        return new AddFile(path, partitionValues, size, modificationTime, dataChange, stats, tags, deletionVector, rowIds, clusteringProvider);
    }
}
