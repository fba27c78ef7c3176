package io.deltaclone.write.statistics;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.RealType.REAL;

/**
 * Finds the few values of a block that may be its least and its greatest. Every value that is written passes here, so the common
 * types have loops of their own, and a dictionary's entries are looked at once.
 */
final class Extremes
{
    private Extremes() {}

    /**
     * As native values, but a float as a double. NaN is both the least and the greatest of a block that has one.
     */
    static List<Object> candidates(Type type, Block block)
    {
        ValueBlock values = block.getUnderlyingValueBlock();
        int[] positions = positionsOfValues(block, values);
        if (positions.length == 0) {
            return List.of();
        }
        return switch (values) {
            case LongArrayBlock bits when type == DOUBLE -> ofDoubles(bits, positions);
            case IntArrayBlock bits when type == REAL -> ofFloats(bits, positions);
            case LongArrayBlock longs -> ofLongs(longs, positions);
            case IntArrayBlock integers -> ofIntegers(integers, positions);
            case VariableWidthBlock strings -> ofStrings(strings, positions);
            default -> IntStream.of(positions).mapToObj(position -> TypeUtils.readNativeValue(type, values, position)).toList();
        };
    }

    private static int[] positionsOfValues(Block block, ValueBlock values)
    {
        int[] positions = switch (block) {
            case RunLengthEncodedBlock _ -> new int[Math.min(1, block.getPositionCount())];
            case DictionaryBlock dictionary -> idsOf(dictionary);
            case ValueBlock _ -> allOf(block);
        };
        if (!values.mayHaveNull()) {
            return positions;
        }
        int kept = 0;
        for (int position : positions) {
            if (!values.isNull(position)) {
                positions[kept++] = position;
            }
        }
        return Arrays.copyOf(positions, kept);
    }

    private static int[] allOf(Block block)
    {
        int[] positions = new int[block.getPositionCount()];
        for (int position = 0; position < positions.length; position++) {
            positions[position] = position;
        }
        return positions;
    }

    private static int[] idsOf(DictionaryBlock block)
    {
        int[] ids = Arrays.copyOfRange(block.getRawIds(), block.getRawIdsOffset(), block.getRawIdsOffset() + block.getPositionCount());
        if (block.getDictionary().getPositionCount() >= ids.length) {
            return ids;
        }
        boolean[] used = new boolean[block.getDictionary().getPositionCount()];
        for (int id : ids) {
            used[id] = true;
        }
        return IntStream.range(0, used.length).filter(id -> used[id]).toArray();
    }

    private static List<Object> ofLongs(LongArrayBlock values, int[] positions)
    {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (int position : positions) {
            least = Math.min(least, values.getLong(position));
            greatest = Math.max(greatest, values.getLong(position));
        }
        return List.of(least, greatest);
    }

    private static List<Object> ofIntegers(IntArrayBlock values, int[] positions)
    {
        int least = Integer.MAX_VALUE;
        int greatest = Integer.MIN_VALUE;
        for (int position : positions) {
            least = Math.min(least, values.getInt(position));
            greatest = Math.max(greatest, values.getInt(position));
        }
        return List.of((long) least, (long) greatest);
    }

    private static List<Object> ofDoubles(LongArrayBlock bits, int[] positions)
    {
        double least = Double.POSITIVE_INFINITY;
        double greatest = Double.NEGATIVE_INFINITY;
        for (int position : positions) {
            double value = Double.longBitsToDouble(bits.getLong(position));
            // Min and max are slow, since they mind NaN and the sign of zero
            if (!(value > least && value < greatest)) {
                least = Math.min(least, value);
                greatest = Math.max(greatest, value);
            }
        }
        return List.of(least, greatest);
    }

    private static List<Object> ofFloats(IntArrayBlock bits, int[] positions)
    {
        float least = Float.POSITIVE_INFINITY;
        float greatest = Float.NEGATIVE_INFINITY;
        for (int position : positions) {
            least = Math.min(least, Float.intBitsToFloat(bits.getInt(position)));
            greatest = Math.max(greatest, Float.intBitsToFloat(bits.getInt(position)));
        }
        return List.of((double) least, (double) greatest);
    }

    // Copied, since a view would keep its whole block in memory.
    private static List<Object> ofStrings(VariableWidthBlock values, int[] positions)
    {
        int least = positions[0];
        int greatest = positions[0];
        long leastKey = sortKey(values, least);
        long greatestKey = leastKey;
        for (int position : positions) {
            long key = sortKey(values, position);
            // Equal keys of short strings settle it, and asking that first would be a branch that nobody can predict
            if (key < leastKey + tie(leastKey) && compare(values, position, least) < 0) {
                least = position;
                leastKey = key;
            }
            else if (key > greatestKey - tie(greatestKey) && compare(values, position, greatest) > 0) {
                greatest = position;
                greatestKey = key;
            }
        }
        return List.of(values.getSlice(least).copy(), values.getSlice(greatest).copy());
    }

    // Seven bytes and then the length, up to eight. Strings sort as their keys do, unless two long ones have the same key.
    private static long sortKey(VariableWidthBlock values, int position)
    {
        Slice bytes = values.getRawSlice();
        int start = values.getRawSliceOffset(position);
        int length = values.getSliceLength(position);
        long word = start + Long.BYTES <= bytes.length() ? bytes.getLong(start) : Slices.wrappedBuffer(Arrays.copyOf(bytes.getBytes(start, length), Long.BYTES)).getLong(0);
        long prefix = word & ((1L << (Byte.SIZE * Math.min(length, Long.BYTES - 1))) - 1);
        return (Long.reverseBytes(prefix) >>> 1) | Math.min(length, Long.BYTES);
    }

    // One if other strings may have this key.
    private static long tie(long key)
    {
        return (key & Long.BYTES) / Long.BYTES;
    }

    private static int compare(VariableWidthBlock values, int left, int right)
    {
        return values.getRawSlice().compareTo(values.getRawSliceOffset(left), values.getSliceLength(left), values.getRawSlice(), values.getRawSliceOffset(right), values.getSliceLength(right));
    }
}
