package io.deltaclone.table.value;

import com.google.common.base.Strings;
import io.airlift.slice.Slice;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.type.LongTimestampWithTimeZone;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;

import static com.google.common.base.Preconditions.checkArgument;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_SECOND;
import static io.trino.spi.type.Timestamps.NANOSECONDS_PER_MICROSECOND;
import static java.lang.Math.addExact;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;
import static java.lang.Math.multiplyExact;
import static java.lang.Math.toIntExact;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

/**
 * The text forms that partition values and statistics share, to and from Trino's native values.
 */
final class ScalarText
{
    private static final int MAX_DECIMAL_EXPONENT = 100;
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart().appendLiteral('T').append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart().appendOffsetId()
            .toFormatter(ENGLISH);

    private ScalarText() {}

    /**
     * @throws RuntimeException of some kind if the text is not a value of the type
     */
    static Object parse(DeltaType type, String text)
    {
        return switch (type) {
            case Primitive.STRING, Primitive.BINARY -> utf8Slice(text);
            case Primitive.BOOLEAN -> parseBoolean(text);
            case Primitive.BYTE -> (long) Byte.parseByte(text);
            case Primitive.SHORT -> (long) Short.parseShort(text);
            case Primitive.INTEGER -> (long) Integer.parseInt(text);
            case Primitive.LONG -> Long.parseLong(text);
            case Primitive.FLOAT -> (long) Float.floatToIntBits(Float.parseFloat(javaSpelling(text)));
            case Primitive.DOUBLE -> Double.parseDouble(javaSpelling(text));
            case Primitive.DATE -> (long) toIntExact(LocalDate.parse(text).toEpochDay());
            case Primitive.TIMESTAMP_NTZ -> parseMicros(text);
            case Primitive.TIMESTAMP -> NativeValues.instant(parseMicros(text));
            case Decimal decimal -> parseDecimal(decimal, text);
            default -> throw new IllegalArgumentException("the type has no text form");
        };
    }

    /**
     * Timestamps come as ISO 8601, with six digits unless three are enough.
     */
    static String format(DeltaType type, Object value)
    {
        return switch (type) {
            case Primitive.STRING, Primitive.BINARY -> ((Slice) value).toStringUtf8();
            case Primitive.FLOAT -> Float.toString(Float.intBitsToFloat(toIntExact((long) value)));
            case Primitive.DATE -> LocalDate.ofEpochDay((long) value).toString();
            case Primitive.TIMESTAMP_NTZ -> formatMicros((long) value);
            case Primitive.TIMESTAMP -> formatMicros(NativeValues.epochMicros((LongTimestampWithTimeZone) value)) + "Z";
            case Decimal decimal -> NativeValues.toBigDecimal(decimal, value).toPlainString();
            default -> value.toString();
        };
    }

    private static boolean parseBoolean(String text)
    {
        checkArgument(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"), "not a boolean");
        return text.equalsIgnoreCase("true");
    }

    private static String javaSpelling(String number)
    {
        return switch (number.toLowerCase(ENGLISH)) {
            case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
            case "-inf", "-infinity" -> "-Infinity";
            case "nan" -> "NaN";
            default -> number;
        };
    }

    private static Object parseDecimal(Decimal type, String text)
    {
        BigDecimal parsed = new BigDecimal(text);
        // Rescaling by a huge exponent would take minutes
        long wholeDigits = (long) parsed.precision() - parsed.scale();
        checkArgument(wholeDigits <= MAX_DECIMAL_EXPONENT, "the exponent is out of range");
        BigDecimal value = (wholeDigits < -MAX_DECIMAL_EXPONENT ? BigDecimal.ZERO : parsed).setScale(type.scale(), RoundingMode.HALF_UP);
        checkArgument(value.signum() == 0 || value.precision() <= type.precision(), "too many digits");
        return NativeValues.decimal(type, value.unscaledValue());
    }

    // Without an offset the writer's zone is unknown; every engine's advice is UTC.
    private static long parseMicros(String text)
    {
        TemporalAccessor parsed = TIMESTAMP.parse(text.replace(' ', 'T'));
        LocalTime time = requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
        ZoneOffset offset = requireNonNullElse(parsed.query(TemporalQueries.offset()), UTC);
        long seconds = LocalDate.from(parsed).toEpochSecond(time, offset);
        return addExact(multiplyExact(seconds, MICROSECONDS_PER_SECOND), time.getNano() / NANOSECONDS_PER_MICROSECOND);
    }

    private static String formatMicros(long micros)
    {
        LocalDateTime time = LocalDateTime.ofEpochSecond(floorDiv(micros, MICROSECONDS_PER_SECOND), 0, UTC);
        String fraction = Strings.padStart(Integer.toString(floorMod(micros, MICROSECONDS_PER_SECOND)), 6, '0');
        return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time) + "." + (fraction.endsWith("000") ? fraction.substring(0, 3) : fraction);
    }
}
