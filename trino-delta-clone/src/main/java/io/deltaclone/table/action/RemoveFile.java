package io.deltaclone.table.action;

import org.jspecify.annotations.Nullable;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * @param partitionValues absent, like {@code size}, in the removes of old writers
 */
public record RemoveFile(
        String path,
        long deletionTimestamp,
        boolean dataChange,
        Optional<Map<String, @Nullable String>> partitionValues,
        OptionalLong size,
        Optional<DeletionVector> deletionVector,
        Optional<RowIds> rowIds)
        implements FileAction
{
    /**
     * As a checkpoint holds it. Partition values are optional there, and delta-rs can't read a tombstone that has a null among them.
     */
    public RemoveFile asTombstone()
    {
        Optional<Map<String, @Nullable String>> readable = partitionValues
                .filter(values -> values.values().stream().allMatch(Objects::nonNull));
        return new RemoveFile(path, deletionTimestamp, false, readable, size, deletionVector, rowIds);
    }
}
