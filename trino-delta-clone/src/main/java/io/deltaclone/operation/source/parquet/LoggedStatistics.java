package io.deltaclone.operation.source.parquet;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.RecordSpool;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The statistics that a clone has logged, by the origin of their files. They lie on disk; the heap has 16 bytes a file.
 */
final class LoggedStatistics
        implements AutoCloseable
{
    private static final int KEY_BYTES = 2 * Long.BYTES;

    private final RecordSpool spool;
    private final long[] sortedKeys;
    private final long[] offsets;

    private LoggedStatistics(RecordSpool spool, long[] sortedKeys, long[] offsets)
    {
        this.spool = spool;
        this.sortedKeys = sortedKeys;
        this.offsets = offsets;
    }

    static LoggedStatistics of(Snapshot clone)
    {
        RecordSpool spool = new RecordSpool("the source's file list");
        try (Stream<AddFile> files = clone.files()) {
            LongStream.Builder keys = LongStream.builder();
            LongStream.Builder places = LongStream.builder();
            files.filter(add -> add.stats().isPresent()).forEach(add -> {
                FileKey key = key(clone.root().resolveUri(add.path()), add);
                byte[] stats = add.stats().orElseThrow().getBytes();
                keys.add(key.high());
                places.add(spool.append(ByteBuffer.allocate(KEY_BYTES + stats.length).putLong(key.high()).putLong(key.low()).put(stats).array()));
            });
            long[] unsorted = keys.build().toArray();
            long[] sorted = LongStream.of(unsorted).sorted().toArray();
            long[] offsets = new long[sorted.length];
            PrimitiveIterator.OfLong place = places.build().iterator();
            for (long key : unsorted) {
                offsets[Arrays.binarySearch(sorted, key)] = place.nextLong();
            }
            return new LoggedStatistics(spool, sorted, offsets);
        }
        catch (RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    /**
     * Empty for a file that is new or has been overwritten.
     */
    Optional<Slice> find(SourceFile file)
    {
        FileKey key = key(file.path(), file.toAdd(Map.of(), Optional.empty()));
        int index = Arrays.binarySearch(sortedKeys, key.high());
        if (index < 0) {
            return Optional.empty();
        }
        byte[] record = spool.read(offsets[index]);
        return Optional.of(Slices.wrappedBuffer(record, KEY_BYTES, record.length - KEY_BYTES)).filter(_ -> ByteBuffer.wrap(record).getLong(Long.BYTES) == key.low());
    }

    @Override
    public void close()
    {
        spool.close();
    }

    private static FileKey key(StoragePath file, AddFile add)
    {
        return FileKey.ofText(CopyNames.origin(file, add));
    }
}
