package io.deltaclone.format.iceberg;

import io.airlift.slice.Slice;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.value.NativeValues;
import io.trino.spi.type.LongTimestampWithTimeZone;

import java.nio.ByteBuffer;

import static java.lang.Math.toIntExact;

/**
 * Turns Trino's native value of a Delta type into the one that Iceberg's library works with.
 */
public final class IcebergValues
{
    private IcebergValues() {}

    public static Object of(DeltaType type, Object value)
    {
        return switch (type) {
            case Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.DATE -> toIntExact((long) value);
            case Primitive.FLOAT -> Float.intBitsToFloat(toIntExact((long) value));
            case Primitive.STRING -> ((Slice) value).toStringUtf8();
            case Primitive.BINARY -> ByteBuffer.wrap(((Slice) value).getBytes());
            case Primitive.TIMESTAMP -> NativeValues.epochMicros((LongTimestampWithTimeZone) value);
            case Decimal decimal -> NativeValues.toBigDecimal(decimal, value);
            default -> value;
        };
    }
}
