package io.deltaclone.operation.clone.iceberg;

import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.Slices;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.file.FileStamp;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * A live file of a Delta source, with all that its entry in a manifest needs.
 *
 * @param path where it really is
 * @param hash of its path in the log, not negative
 * @param partition as logged, in the order of the partition columns, with the empty text for null
 * @param rows deleted ones included
 * @param stats empty if it has none
 * @param misread whether Iceberg's readers need it rewritten
 */
record ListedFile(
        StoragePath path,
        int hash,
        long size,
        Optional<FileStamp> stamp,
        List<String> partition,
        long rows,
        Slice stats,
        Optional<DeletionVector> vector,
        boolean misread)
{
    private static final JsonCodec<DeletionVector> VECTOR = JsonCodec.jsonCodec(DeletionVector.class);

    ListedFile inspected(long storedRows, boolean isMisread)
    {
        return new ListedFile(path, hash, size, stamp, partition, storedRows, stats, vector, isMisread);
    }

    void writeTo(SliceOutput output)
    {
        write(output, utf8Slice(path.toString()));
        output.writeInt(hash);
        output.writeLong(size);
        output.writeBoolean(stamp.isPresent());
        stamp.ifPresent(known -> output.writeLong(known.modificationTime()));
        output.writeInt(partition.size());
        partition.forEach(value -> write(output, utf8Slice(value)));
        output.writeLong(rows);
        write(output, stats);
        output.writeBoolean(vector.isPresent());
        vector.ifPresent(present -> write(output, Slices.wrappedBuffer(VECTOR.toJsonBytes(present))));
        output.writeBoolean(misread);
    }

    static ListedFile readFrom(SliceInput input)
    {
        StoragePath path = StoragePath.parse(read(input).toStringUtf8());
        int hash = input.readInt();
        long size = input.readLong();
        Optional<FileStamp> stamp = input.readBoolean() ? Optional.of(new FileStamp(size, input.readLong())) : Optional.empty();
        String[] partition = new String[input.readInt()];
        Arrays.setAll(partition, _ -> read(input).toStringUtf8());
        long rows = input.readLong();
        Slice stats = read(input);
        Optional<DeletionVector> vector = input.readBoolean() ? Optional.of(VECTOR.fromJson(read(input).getBytes())) : Optional.empty();
        return new ListedFile(path, hash, size, stamp, List.of(partition), rows, stats, vector, input.readBoolean());
    }

    private static void write(SliceOutput output, Slice bytes)
    {
        output.writeInt(bytes.length());
        output.writeBytes(bytes);
    }

    private static Slice read(SliceInput input)
    {
        return input.readSlice(input.readInt());
    }
}
