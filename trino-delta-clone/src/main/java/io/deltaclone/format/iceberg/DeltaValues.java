package io.deltaclone.format.iceberg;

import io.airlift.slice.Slices;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Int128;
import io.trino.spi.type.LongTimestampWithTimeZone;
import org.apache.iceberg.util.ByteBuffers;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;

/**
 * Iceberg's values as Trino's native ones, which is what a Delta log's text is made from.
 */
final class DeltaValues
{
    // Beyond these, engines spell years differently
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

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
            case Decimal decimal when decimal.precision() <= Decimals.MAX_SHORT_PRECISION -> ((BigDecimal) value).unscaledValue().longValueExact();
            case Decimal _ -> Int128.valueOf(((BigDecimal) value).unscaledValue());
            default -> null;
        });
    }

    private static boolean isSpelledAlike(long day)
    {
        return day >= FIRST_DAY && day <= LAST_DAY;
    }

    private static LongTimestampWithTimeZone instant(long micros)
    {
        return LongTimestampWithTimeZone.fromEpochMillisAndFraction(
                floorDiv(micros, MICROSECONDS_PER_MILLISECOND),
                floorMod(micros, MICROSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_MICROSECOND,
                UTC_KEY);
    }
}
