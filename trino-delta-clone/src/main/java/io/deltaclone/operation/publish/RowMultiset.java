package io.deltaclone.operation.publish;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlMap;
import io.trino.spi.block.SqlRow;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.variant.Variant;

import java.nio.ByteBuffer;
import java.util.List;

import static java.lang.Math.floorMod;

/**
 * A multiset of rows, each kept as 128 bits of a digest of its values.
 */
final class RowMultiset
{
    private final List<Type> types;
    private final long[] keys;
    // Zero marks a free slot, so a used one holds its count plus one
    private final int[] counts;
    private int used;

    RowMultiset(List<Type> types, int expectedRows)
    {
        this.types = types;
        this.counts = new int[expectedRows + expectedRows / 3 + 2];
        this.keys = new long[2 * counts.length];
    }

    /**
     * False if there are more distinct rows than were expected.
     */
    boolean add(Page page, int position)
    {
        int slot = find(page, position);
        if (counts[slot] == 0) {
            if (used == counts.length - 1) {
                return false;
            }
            used++;
            counts[slot] = 1;
        }
        counts[slot]++;
        return true;
    }

    /**
     * Takes out one such row; false if there is none.
     */
    boolean remove(Page page, int position)
    {
        int slot = find(page, position);
        if (counts[slot] <= 1) {
            return false;
        }
        counts[slot]--;
        return true;
    }

    // Leaves the row's key in the slot, which stays free until it gets a count.
    private int find(Page page, int position)
    {
        Hasher hasher = Hashing.sha256().newHasher();
        for (int channel = 0; channel < types.size(); channel++) {
            digest(hasher, types.get(channel), page.getBlock(channel), position);
        }
        ByteBuffer hash = ByteBuffer.wrap(hasher.hash().asBytes());
        long high = hash.getLong();
        long low = hash.getLong();
        int slot = floorMod(high, counts.length);
        while (counts[slot] != 0 && (keys[2 * slot] != high || keys[2 * slot + 1] != low)) {
            slot = (slot + 1) % counts.length;
        }
        keys[2 * slot] = high;
        keys[2 * slot + 1] = low;
        return slot;
    }

    private static void digest(Hasher hasher, Type type, Block block, int position)
    {
        hasher.putBoolean(block.isNull(position));
        if (block.isNull(position)) {
            return;
        }
        switch (TypeUtils.readNativeValue(type, block, position)) {
            case Boolean value -> hasher.putBoolean(value);
            case Long value -> hasher.putLong(value);
            case Double value -> hasher.putDouble(value);
            case Slice value -> digest(hasher, value);
            case Int128 value -> hasher.putLong(value.getHigh()).putLong(value.getLow());
            case LongTimestampWithTimeZone value -> hasher.putLong(value.getEpochMillis()).putInt(value.getPicosOfMilli());
            case Variant value -> {
                digest(hasher, value.metadata().toSlice());
                digest(hasher, value.data());
            }
            case Block elements -> digest(hasher, ((ArrayType) type).getElementType(), elements, 0, elements.getPositionCount());
            case SqlMap map -> {
                digest(hasher, ((MapType) type).getKeyType(), map.getRawKeyBlock(), map.getRawOffset(), map.getSize());
                digest(hasher, ((MapType) type).getValueType(), map.getRawValueBlock(), map.getRawOffset(), map.getSize());
            }
            case SqlRow row -> {
                for (int field = 0; field < row.getFieldCount(); field++) {
                    digest(hasher, ((RowType) type).getFields().get(field).getType(), row.getRawFieldBlock(field), row.getRawIndex());
                }
            }
            default -> throw new IllegalArgumentException("Not the type of a Delta column: " + type);
        }
    }

    private static void digest(Hasher hasher, Type type, Block block, int offset, int length)
    {
        hasher.putInt(length);
        for (int position = offset; position < offset + length; position++) {
            digest(hasher, type, block, position);
        }
    }

    private static void digest(Hasher hasher, Slice bytes)
    {
        hasher.putInt(bytes.length()).putBytes(bytes.byteArray(), bytes.byteArrayOffset(), bytes.length());
    }
}
