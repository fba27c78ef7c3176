package io.deltaclone.table.file;

import io.deltaclone.storage.RecordSpool;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A record for each of many files. The records lie on disk, and the heap has 16 bytes a file. Thread-safe.
 */
public final class FileRecords
        implements AutoCloseable
{
    private static final int KEY_BYTES = 2 * Long.BYTES;
    private static final long FREE = -1;

    private final RecordSpool spool;
    private final long[] sortedKeys;
    private final long[] offsets;

    private FileRecords(RecordSpool spool, long[] sortedKeys, long[] offsets)
    {
        this.spool = spool;
        this.sortedKeys = sortedKeys;
        this.offsets = offsets;
    }

    /**
     * @param contents for error messages
     */
    public static <T> FileRecords of(String contents, Stream<T> items, Function<T, FileKey> toKey, Function<T, byte[]> toRecord)
    {
        RecordSpool spool = new RecordSpool(contents);
        try {
            LongStream.Builder keys = LongStream.builder();
            LongStream.Builder places = LongStream.builder();
            items.forEach(item -> {
                FileKey key = toKey.apply(item);
                byte[] record = toRecord.apply(item);
                keys.add(key.high());
                places.add(spool.append(
                        ByteBuffer.allocate(KEY_BYTES + record.length).putLong(key.high()).putLong(key.low()).put(record).array()));
            });
            long[] unsorted = keys.build().toArray();
            long[] sorted = LongStream.of(unsorted).sorted().toArray();
            long[] offsets = new long[sorted.length];
            Arrays.fill(offsets, FREE);
            PrimitiveIterator.OfLong place = places.build().iterator();
            for (long key : unsorted) {
                offsets[slots(sorted, key).filter(slot -> offsets[slot] == FREE).findFirst().orElseThrow()] = place.nextLong();
            }
            return new FileRecords(spool, sorted, offsets);
        }
        catch (RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    public int size()
    {
        return sortedKeys.length;
    }

    public Optional<byte[]> find(FileKey key)
    {
        return slots(sortedKeys, key.high())
                .mapToObj(slot -> spool.read(offsets[slot]))
                .filter(record -> ByteBuffer.wrap(record).getLong(Long.BYTES) == key.low())
                .findFirst()
                .map(record -> Arrays.copyOfRange(record, KEY_BYTES, record.length));
    }

    @Override
    public void close()
    {
        spool.close();
    }

    private static IntStream slots(long[] sorted, long key)
    {
        int first = Arrays.binarySearch(sorted, key);
        if (first < 0) {
            return IntStream.empty();
        }
        while (first > 0 && sorted[first - 1] == key) {
            first--;
        }
        return IntStream.iterate(first, slot -> slot < sorted.length && sorted[slot] == key, slot -> slot + 1);
    }
}
