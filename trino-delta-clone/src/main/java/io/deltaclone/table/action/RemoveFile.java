package io.deltaclone.table.action;

import org.jspecify.annotations.Nullable;

import java.util.Map;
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
    public RemoveFile withoutDataChange()
    {
        return new RemoveFile(path, deletionTimestamp, false, partitionValues, size, deletionVector, rowIds);
    }
}
