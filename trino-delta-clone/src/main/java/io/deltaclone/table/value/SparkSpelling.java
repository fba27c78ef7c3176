package io.deltaclone.table.value;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

/**
 * Spark reads a partition value by a lenient cast, so writers get away with many spellings. This turns them into the protocol's own.
 */
final class SparkSpelling
{
    private static final CharMatcher PADDING = CharMatcher.inRange('\0', ' ').or(CharMatcher.is('\u007F'));
    private static final Pattern INTEGER = Pattern.compile("(?<sign>[+-]?)(?=.)(?<digits>\\d*)(\\.\\d*)?");
    private static final Pattern DATE = Pattern.compile(
            "(?<year>[+-]?\\d{4,7})(-(?<month>\\d\\d?)(-(?<day>\\d\\d?)([ T](?<time>.*))?)?)?",
            Pattern.DOTALL);
    private static final Pattern TIME = Pattern.compile(
            "(?<hour>\\d\\d?)(:(?<minute>\\d\\d?)(:(?<second>\\d\\d?)(\\.(?<fraction>\\d*))?)?)?\\s*(?<zone>[A-Za-z+-].*)?");
    // Java's zone offsets want two digits on either side of the colon
    private static final Pattern LONE_DIGIT = Pattern.compile("(?<=[+-])\\d(?=:)|(?<=[+-]\\d\\d?:)\\d$");
    private static final int NANOSECOND_DIGITS = 9;

    private SparkSpelling() {}

    /**
     * @throws RuntimeException of some kind, or leaves that to {@link ScalarText#parse}, if the text is not a value of the type
     */
    static String normalize(DeltaType type, String text)
    {
        String trimmed = PADDING.trimFrom(text);
        return switch (type) {
            case Primitive.BOOLEAN -> switch (trimmed.toLowerCase(ENGLISH)) {
                case "t", "y", "yes", "1" -> "true";
                case "f", "n", "no", "0" -> "false";
                default -> trimmed;
            };
            case Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG -> {
                Matcher number = match(INTEGER, trimmed);
                yield number.group("sign") + "0" + number.group("digits");
            }
            case Primitive.FLOAT, Primitive.DOUBLE -> trimmed;
            case Decimal _ -> trimmed;
            case Primitive.DATE -> day(match(DATE, trimmed)).toString();
            case Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ -> timestamp(match(DATE, trimmed), type == Primitive.TIMESTAMP);
            default -> text;
        };
    }

    private static LocalDate day(Matcher date)
    {
        return LocalDate.of(number(date, "year", 0), number(date, "month", 1), number(date, "day", 1));
    }

    private static String timestamp(Matcher date, boolean isInstant)
    {
        Matcher time = match(TIME, requireNonNullElse(date.group("time"), "0"));
        String nanos = Strings.padEnd(Strings.nullToEmpty(time.group("fraction")), NANOSECOND_DIGITS, '0').substring(0, NANOSECOND_DIGITS);
        LocalDateTime clock = day(date)
                .atTime(number(time, "hour", 0), number(time, "minute", 0), number(time, "second", 0), Integer.parseInt(nanos));
        ZoneId zone = ZoneId.of(LONE_DIGIT.matcher(requireNonNullElse(time.group("zone"), "Z")).replaceAll("0$0"), ZoneId.SHORT_IDS);
        // A timestamp without a zone keeps its clock time, whatever zone follows it
        return clock.atZone(isInstant ? zone : UTC).toOffsetDateTime().toString();
    }

    private static Matcher match(Pattern pattern, String text)
    {
        Matcher matcher = pattern.matcher(text);
        checkArgument(matcher.matches(), "not a value of the type");
        return matcher;
    }

    private static int number(Matcher parts, String group, int ifAbsent)
    {
        return parts.group(group) == null ? ifAbsent : Integer.parseInt(parts.group(group));
    }
}
