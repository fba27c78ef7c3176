package io.deltaclone.table.value;

import io.deltaclone.table.schema.DeltaType.Decimal;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Int128;
import io.trino.spi.type.LongTimestampWithTimeZone;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;

import static com.google.common.math.LongMath.saturatedAdd;
import static com.google.common.math.LongMath.saturatedMultiply;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;

/**
 * Trino's native values of timestamps and decimals, to and from the numbers that files and logs hold.
 */
public final class NativeValues
{
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private NativeValues() {}

    /**
     * Whether all engines write and read the year of this day alike.
     */
    public static boolean isSpelledAlike(long epochDay)
    {
        return epochDay >= FIRST_DAY && epochDay <= LAST_DAY;
    }

    public static LongTimestampWithTimeZone instant(long epochMicros)
    {
        return LongTimestampWithTimeZone.fromEpochMillisAndFraction(
                floorDiv(epochMicros, MICROSECONDS_PER_MILLISECOND),
                floorMod(epochMicros, MICROSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_MICROSECOND,
                UTC_KEY);
    }

    /**
     * Saturates where a long can't hold them.
     */
    public static long epochMicros(LongTimestampWithTimeZone instant)
    {
        return saturatedAdd(
                saturatedMultiply(instant.getEpochMillis(), MICROSECONDS_PER_MILLISECOND),
                instant.getPicosOfMilli() / PICOSECONDS_PER_MICROSECOND);
    }

    /**
     * @throws ArithmeticException if the number does not fit the native value
     */
    public static Object decimal(Decimal type, BigInteger unscaled)
    {
        return type.precision() <= Decimals.MAX_SHORT_PRECISION ? (Object) unscaled.longValueExact() : Int128.valueOf(unscaled);
    }

    public static BigDecimal toBigDecimal(Decimal type, Object value)
    {
        return value instanceof Int128 wide
                ? new BigDecimal(wide.toBigInteger(), type.scale())
                : BigDecimal.valueOf((long) value, type.scale());
    }
}
