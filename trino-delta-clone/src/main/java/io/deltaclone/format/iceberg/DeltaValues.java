package io.deltaclone.format.iceberg;

import io.airlift.slice.Slices;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.value.NativeValues;
import org.apache.iceberg.util.ByteBuffers;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;
import static io.deltaclone.table.value.NativeValues.instant;
import static io.deltaclone.table.value.NativeValues.isSpelledAlike;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static java.lang.Math.floorDiv;

/**
 * Iceberg's values as Trino's native ones, which is what a Delta log's text is made from.
 */
final class DeltaValues
{
    private DeltaValues() {}

    /**
     * Empty if the value has no text that all engines read alike.
     */
    static Optional<Object> toNative(DeltaType type, Object value)
    {
        return Optional.ofNullable(switch (type) {
            case Primitive.BOOLEAN -> value;
            case Primitive.INTEGER, Primitive.LONG -> ((Number) value).longValue();
            case Primitive.FLOAT -> (long) Float.floatToIntBits(((Number) value).floatValue());
            case Primitive.DOUBLE -> ((Number) value).doubleValue();
            case Primitive.STRING -> utf8Slice(value.toString());
            case Primitive.BINARY -> Slices.wrappedBuffer(
                    value instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : (byte[]) value);
            case Primitive.DATE -> isSpelledAlike(((Number) value).longValue()) ? (Object) ((Number) value).longValue() : null;
            case Primitive.TIMESTAMP_NTZ -> isSpelledAlike(floorDiv((long) value, MICROSECONDS_PER_DAY)) ? value : null;
            case Primitive.TIMESTAMP -> isSpelledAlike(floorDiv((long) value, MICROSECONDS_PER_DAY)) ? instant((long) value) : null;
            case Decimal decimal -> NativeValues.decimal(decimal, ((BigDecimal) value).unscaledValue());
            default -> null;
        });
    }
}
