package io.deltaclone.scan.skipping;

import io.airlift.json.JsonCodec;
import io.airlift.slice.SizeOf;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.action.RowIds;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.value.PartitionValues;
import org.jspecify.annotations.Nullable;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;

/**
 * What a worker needs to know of a file in the log.
 *
 * @param path exactly as logged
 * @param stamped whether size and time are a {@link FileStamp}
 * @param physicalRows deleted rows included; absent where statistics are, or were not asked for
 */
public record DataFile(
        String path,
        Map<String, @Nullable String> partitionValues,
        long size,
        long modificationTime,
        boolean stamped,
        Optional<DeletionVector> deletionVector,
        Optional<RowIds> rowIds,
        OptionalLong physicalRows)
{
    // Denser than writers pack even a constant column. A higher count is more likely damage, so the file is asked
    private static final long MAX_ROWS_PER_BYTE = 100_000;
    private static final JsonCodec<DataFile> CODEC = JsonCodec.jsonCodec(DataFile.class);

    public static DataFile of(AddFile add)
    {
        return new DataFile(add.path(), add.partitionValues(), add.size(), add.modificationTime(), FileStamp.of(add).isPresent(), add.deletionVector(), add.rowIds(), add.physicalRows());
    }

    public static DataFile fromJson(String json)
    {
        return CODEC.fromJson(json);
    }

    public String toJson()
    {
        return CODEC.toJson(this);
    }

    public Optional<FileStamp> stamp()
    {
        return stamped ? Optional.of(new FileStamp(size, modificationTime)) : Optional.empty();
    }

    public OptionalLong liveRows()
    {
        if (physicalRows.isEmpty() || physicalRows.getAsLong() / MAX_ROWS_PER_BYTE > size) {
            return OptionalLong.empty();
        }
        long live = physicalRows.getAsLong() - deletionVector.map(DeletionVector::cardinality).orElse(0L);
        return live < 0 ? OptionalLong.empty() : OptionalLong.of(live);
    }

    /**
     * The native value of a column that {@linkplain Column#comesFromLog comes from the log}.
     */
    public @Nullable Object valueOf(Column column, StoragePath root, ColumnMapping mapping)
    {
        return switch (column.kind()) {
            case TABLE -> PartitionValues.parse(
                    column.field(),
                    PartitionValues.find(partitionValues, column.field().physicalName(mapping)));
            case PATH -> utf8Slice(root.resolveUri(path).toString());
            case FILE_SIZE -> size;
            case FILE_MODIFIED_TIME -> LoggedTimes.toNative(modificationTime, UTC_KEY);
            case ROW_INDEX, ROW_ID, ROW_COMMIT_VERSION, MERGE_ROW_ID, STORED_VALUES -> throw new IllegalArgumentException(
                    "Differs from row to row: " + column);
        };
    }

    public long retainedBytes()
    {
        return SizeOf.instanceSize(DataFile.class)
                + SizeOf.estimatedSizeOf(path)
                + SizeOf.estimatedSizeOf(partitionValues, SizeOf::estimatedSizeOf, SizeOf::estimatedSizeOf)
                + SizeOf.sizeOf(deletionVector, vector -> SizeOf.estimatedSizeOf(vector.pathOrInlineDv()));
    }
}
