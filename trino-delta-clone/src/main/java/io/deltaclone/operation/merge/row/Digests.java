package io.deltaclone.operation.merge.row;

import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.variant.Variant;
import org.jspecify.annotations.Nullable;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;

import static io.trino.spi.type.RealType.REAL;

/**
 * For each row of a page, 128 bits that stand for its values in some columns.
 */
record Digests(long[] high, long[] low)
{
    /**
     * Drawn anew for each merge, so that no two rows can be made to look alike for good.
     */
    public record Seeds(long high, long low)
    {
        static Seeds random()
        {
            SecureRandom random = new SecureRandom();
            return new Seeds(random.nextLong(), random.nextLong());
        }
    }

    static Digests of(Seeds seeds, SourcePage page, List<Type> types, int[] channels)
    {
        Digests digests = new Digests(new long[page.getPositionCount()], new long[page.getPositionCount()]);
        Arrays.fill(digests.high, seeds.high());
        Arrays.fill(digests.low, seeds.low());
        for (int channel : channels) {
            digests.add(types.get(channel), page.getBlock(channel));
        }
        return digests;
    }

    private void add(Type type, Block block)
    {
        ValueBlock values = block.getUnderlyingValueBlock();
        // The two common kinds of column get by without an object for each value
        boolean isWholeNumber = type.getJavaType() == long.class && !type.equals(REAL);
        for (int row = 0; row < high.length; row++) {
            int position = block.getUnderlyingValuePosition(row);
            if (isWholeNumber && !values.isNull(position)) {
                long value = type.getLong(values, position);
                high[row] = XxHash64.hash(high[row], value);
                low[row] = XxHash64.hash(low[row], value);
            }
            else if (values instanceof VariableWidthBlock text && !values.isNull(position)) {
                int offset = text.getRawSliceOffset(position);
                int length = text.getSliceLength(position);
                high[row] = XxHash64.hash(high[row], text.getRawSlice(), offset, length);
                low[row] = XxHash64.hash(low[row], text.getRawSlice(), offset, length);
            }
            else {
                Object value = TypeUtils.readNativeValue(type, values, position);
                high[row] = hash(high[row], type, value);
                low[row] = hash(low[row], type, value);
            }
        }
    }

    // Writers don't keep the bits of a NaN or the order of a map's entries, so neither counts.
    private static long hash(long seed, Type type, @Nullable Object value)
    {
        return switch (value) {
            case null -> XxHash64.hash(~seed, 0L);
            case Boolean flag -> XxHash64.hash(seed, flag ? 1L : 0L);
            case Long bits when type.equals(REAL) -> XxHash64.hash(seed, Float.floatToIntBits(Float.intBitsToFloat(bits.intValue())));
            case Long number -> XxHash64.hash(seed, number);
            case Double number -> XxHash64.hash(seed, Double.doubleToLongBits(number));
            case Slice bytes -> XxHash64.hash(seed, bytes);
            case Int128 number -> XxHash64.hash(XxHash64.hash(seed, number.getHigh()), number.getLow());
            case LongTimestampWithTimeZone time -> XxHash64.hash(XxHash64.hash(seed, time.getEpochMillis()), time.getPicosOfMilli());
            case Variant variant -> XxHash64.hash(XxHash64.hash(seed, variant.metadata().toSlice()), variant.data());
            case Block elements -> hashArray(seed, ((ArrayType) type).getElementType(), elements);
            case SqlMap map -> hashMap(seed, (MapType) type, map);
            case SqlRow row -> hashRow(seed, (RowType) type, row);
            default -> throw new IllegalArgumentException("Not the type of a Delta column: " + type);
        };
    }

    private static long hashArray(long seed, Type type, Block elements)
    {
        long hash = XxHash64.hash(seed, elements.getPositionCount());
        for (int position = 0; position < elements.getPositionCount(); position++) {
            hash = hashAt(hash, type, elements, position);
        }
        return hash;
    }

    private static long hashMap(long seed, MapType type, SqlMap map)
    {
        long entries = 0;
        for (int position = map.getRawOffset(); position < map.getRawOffset() + map.getSize(); position++) {
            long key = hashAt(seed, type.getKeyType(), map.getRawKeyBlock(), position);
            entries += hashAt(key, type.getValueType(), map.getRawValueBlock(), position);
        }
        return XxHash64.hash(seed, entries);
    }

    private static long hashRow(long seed, RowType type, SqlRow row)
    {
        long hash = XxHash64.hash(seed, row.getFieldCount());
        for (int field = 0; field < row.getFieldCount(); field++) {
            hash = hashAt(hash, type.getFields().get(field).getType(), row.getRawFieldBlock(field), row.getRawIndex());
        }
        return hash;
    }

    private static long hashAt(long seed, Type type, Block block, int position)
    {
        return hash(seed, type, TypeUtils.readNativeValue(type, block, position));
    }
}
