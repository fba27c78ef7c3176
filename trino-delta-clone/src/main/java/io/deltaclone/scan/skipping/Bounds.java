package io.deltaclone.scan.skipping;

import com.google.common.math.LongMath;
import io.airlift.slice.Slice;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.value.WriterFaults;
import io.trino.spi.type.Int128;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.Timestamps;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.regex.Pattern;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;

/**
 * Writers cut or round the bounds in a file's statistics. This moves them outwards until they hold every value.
 */
public final class Bounds
{
    private static final long ONE_MINUTE_MILLIS = 60_000;
    private static final long WHOLE_MINUTE_OFFSETS_FROM_MILLIS = Instant.parse("1972-01-08T00:00:00Z").toEpochMilli();
    // What Spark's versions append to a maximum that they have cut
    private static final Pattern TIE_BREAKER = Pattern.compile("\\??[\\x{7F}\\x{FFFD}\\x{10FFFF}]+\\z");

    private Bounds() {}

    public static Object below(DeltaField field, Object minimum)
    {
        return minimum instanceof Slice ? minimum : widen(field, minimum, -1);
    }

    /**
     * A text comes back with the byte FF after it.
     */
    public static Object above(DeltaField field, Object maximum)
    {
        if (maximum instanceof Slice text) {
            // The maximum may be only a prefix, and no UTF-8 text holds the byte FF
            Slice prefix = mayEndInTieBreaker(text) ? utf8Slice(TIE_BREAKER.matcher(text.toStringUtf8()).replaceFirst("")) : text;
            byte[] bytes = Arrays.copyOf(prefix.getBytes(), prefix.length() + 1);
            bytes[prefix.length()] = (byte) 0xFF;
            return wrappedBuffer(bytes);
        }
        return widen(field, maximum, 1);
    }

    private static boolean mayEndInTieBreaker(Slice text)
    {
        return text.length() > 0 && text.getUnsignedByte(text.length() - 1) >= 0x7F;
    }

    private static BigInteger widen(BigInteger unscaled, int direction)
    {
        return unscaled.add(WriterFaults.roundingError(new BigDecimal(unscaled)).toBigInteger().multiply(BigInteger.valueOf(direction)));
    }

    private static Object widen(DeltaField field, Object bound, int direction)
    {
        return switch (bound) {
            case LongTimestampWithTimeZone timestamp -> {
                // Bounds are cut to milliseconds, and old Spark also dropped the seconds of historic zone offsets
                long slack = timestamp.getEpochMillis() < WHOLE_MINUTE_OFFSETS_FROM_MILLIS ? ONE_MINUTE_MILLIS : Math.max(direction, 0);
                yield LongTimestampWithTimeZone.fromEpochMillisAndFraction(timestamp.getEpochMillis() + direction * slack, timestamp.getPicosOfMilli(), UTC_KEY);
            }
            case Long micros when field.type() == Primitive.TIMESTAMP_NTZ -> direction > 0 ? LongMath.saturatedAdd(micros, Timestamps.MICROSECONDS_PER_MILLISECOND) : micros;
            case Long unscaled when field.type() instanceof DeltaType.Decimal -> widen(BigInteger.valueOf(unscaled), direction).longValue();
            case Int128 unscaled -> Int128.valueOf(widen(unscaled.toBigInteger(), direction));
            // The column may have been a float, whose shortest text is not the double that it widens to
            case Double number when field.metadata().containsKey(DeltaField.TYPE_CHANGES) -> (double) Math.nextAfter(number.floatValue(), direction * Double.POSITIVE_INFINITY);
            default -> bound;
        };
    }
}
