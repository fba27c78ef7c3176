package io.deltaclone.operation.source.parquet;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileStamp;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.EMPTY_SLICE;

/**
 * One data file of a Parquet source.
 *
 * @param partitionValues as the source spells them, unescaped; the empty string is null
 * @param schema the number that {@link FileSchemas} gave its schema, or {@link #UNREAD}
 * @param stats in the names and types of that schema; for an unread file, empty or as the target is to log them
 */
record SourceFile(StoragePath path, long size, long modificationTime, List<String> partitionValues, int schema, Slice stats)
{
    static final int UNREAD = -1;

    static SourceFile listed(StoredFile file, List<String> partitionValues)
    {
        return new SourceFile(file.path(), file.size(), file.lastModified().toEpochMilli(), partitionValues, UNREAD, EMPTY_SLICE);
    }

    static SourceFile fromBytes(byte[] bytes)
    {
        ByteArrayDataInput input = ByteStreams.newDataInput(bytes);
        StoragePath path = StoragePath.parse(input.readUTF());
        long size = input.readLong();
        long modificationTime = input.readLong();
        List<String> partitionValues = Stream.generate(input::readUTF).limit(input.readInt()).toList();
        int schema = input.readInt();
        int statsLength = input.readInt();
        return new SourceFile(path, size, modificationTime, partitionValues, schema, Slices.wrappedBuffer(bytes, bytes.length - statsLength, statsLength));
    }

    byte[] toBytes()
    {
        ByteArrayDataOutput output = ByteStreams.newDataOutput();
        output.writeUTF(path.toString());
        output.writeLong(size);
        output.writeLong(modificationTime);
        output.writeInt(partitionValues.size());
        partitionValues.forEach(output::writeUTF);
        output.writeInt(schema);
        output.writeInt(stats.length());
        output.write(stats.getBytes());
        return output.toByteArray();
    }

    SourceFile described(int schema, Slice stats)
    {
        return new SourceFile(path, size, modificationTime, partitionValues, schema, stats);
    }

    AddFile toAdd(Map<String, @Nullable String> partitionValues, Optional<Slice> stats)
    {
        return new AddFile(path.toUri(), partitionValues, size, modificationTime, true, stats, FileStamp.TAGS, Optional.empty(), Optional.empty(), Optional.empty());
    }
}
