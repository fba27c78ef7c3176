package io.deltaclone.scan.skipping;

import io.airlift.slice.Slice;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.type.Int128;
import io.trino.spi.type.LongTimestampWithTimeZone;

import java.util.Comparator;

/**
 * Orders the native values of a primitive type, NaN aside, as SQL does.
 */
final class NativeOrder
{
    private NativeOrder() {}

    static Comparator<Object> of(DeltaType type)
    {
        // Adding zero turns a negative zero into a positive one
        if (type == Primitive.FLOAT) {
            return Comparator.comparingDouble(bits -> Float.intBitsToFloat(((Long) bits).intValue()) + 0.0);
        }
        return (left, right) -> switch (left) {
            case Long value -> value.compareTo((Long) right);
            case Slice value -> value.compareTo((Slice) right);
            case Double value -> Double.compare(value + 0.0, (Double) right + 0.0);
            case Int128 value -> value.compareTo((Int128) right);
            case LongTimestampWithTimeZone value -> value.compareTo((LongTimestampWithTimeZone) right);
            case Boolean value -> value.compareTo((Boolean) right);
            default -> throw new IllegalArgumentException("Not a native value of %s: %s".formatted(type, left));
        };
    }
}
