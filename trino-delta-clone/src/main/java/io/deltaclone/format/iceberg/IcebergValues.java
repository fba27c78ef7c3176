package io.deltaclone.format.iceberg;

import com.google.common.math.LongMath;
import io.airlift.slice.Slice;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.type.Int128;
import io.trino.spi.type.LongTimestampWithTimeZone;

import java.math.BigDecimal;
import java.nio.ByteBuffer;

import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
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
            case Primitive.TIMESTAMP -> {
                LongTimestampWithTimeZone instant = (LongTimestampWithTimeZone) value;
                yield LongMath.saturatedAdd(
                        LongMath.saturatedMultiply(instant.getEpochMillis(), MICROSECONDS_PER_MILLISECOND),
                        instant.getPicosOfMilli() / PICOSECONDS_PER_MICROSECOND);
            }
            case Decimal decimal -> value instanceof Int128 wide
                    ? new BigDecimal(wide.toBigInteger(), decimal.scale())
                    : BigDecimal.valueOf((long) value, decimal.scale());
            default -> value;
        };
    }
}
