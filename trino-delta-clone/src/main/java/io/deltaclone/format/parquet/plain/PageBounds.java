package io.deltaclone.format.parquet.plain;

import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

import java.util.Arrays;

/**
 * Finds the least and the greatest of a page's integers or short strings. Readers skip by nothing else.
 */
final class PageBounds
{
    // Longer values are paths and JSON, and every reader must load the whole footer
    private static final int MAX_BOUND_BYTES = 64;

    private PageBounds() {}

    static Statistics<?> of(PrimitiveType type, byte[] values, int size)
    {
        Statistics<?> statistics = Statistics.createStats(type);
        if (size > 0) {
            switch (type.getPrimitiveTypeName()) {
                case INT32 -> addIntegers(values, size, statistics);
                case INT64 -> addLongs(values, size, statistics);
                case BINARY -> addStrings(values, size, statistics);
                default -> {}
            }
        }
        return statistics;
    }

    private static void addIntegers(byte[] values, int size, Statistics<?> statistics)
    {
        for (int position = 0; position < size; position += Integer.BYTES) {
            statistics.updateStats((int) LeafEncoder.INT.get(values, position));
        }
    }

    private static void addLongs(byte[] values, int size, Statistics<?> statistics)
    {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int position = 0; position < size; position += Long.BYTES) {
            long value = (long) LeafEncoder.LONG.get(values, position);
            least = Math.min(least, value);
            greatest = Math.max(greatest, value);
        }
        statistics.updateStats(least);
        statistics.updateStats(greatest);
    }

    private static void addStrings(byte[] values, int size, Statistics<?> statistics)
    {
        int least = 0;
        int greatest = 0;
        for (int position = 0; position < size; position = end(values, position)) {
            if ((int) LeafEncoder.INT.get(values, position) > MAX_BOUND_BYTES) {
                return;
            }
            if (compare(values, position, least) < 0) {
                least = position;
            }
            else if (compare(values, position, greatest) > 0) {
                greatest = position;
            }
        }
        for (int bound : new int[] {least, greatest}) {
            statistics.updateStats(Binary.fromConstantByteArray(Arrays.copyOfRange(values, bound + Integer.BYTES, end(values, bound))));
        }
    }

    private static int compare(byte[] values, int left, int right)
    {
        return Arrays.compareUnsigned(values, left + Integer.BYTES, end(values, left), values, right + Integer.BYTES, end(values, right));
    }

    private static int end(byte[] values, int position)
    {
        return position + Integer.BYTES + (int) LeafEncoder.INT.get(values, position);
    }
}
