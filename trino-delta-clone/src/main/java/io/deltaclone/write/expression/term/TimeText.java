package io.deltaclone.write.expression.term;

import com.google.common.base.Strings;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;

/**
 * Dates and timestamps as Spark spells them.
 */
public final class TimeText
{
    private static final String DAY = "([+-]?\\d{4,7})(?:-(\\d{1,2})(?:-(\\d{1,2})%s)?)?";
    private static final Pattern DATE_TEXT = Pattern.compile(DAY.formatted("(?:[ T].*)?"));
    private static final Pattern TIMESTAMP_TEXT = Pattern.compile(DAY.formatted("(?:[ T](\\d{1,2})(?::(\\d{1,2})(?::(\\d{1,2})(?:\\.(\\d*))?\\s*([A-Za-z+-].*)?)?)?)?"));
    private static final int FRACTION_GROUP = 7;
    private static final int ZONE_GROUP = 8;
    private static final DateTimeFormatter FORMAT = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd HH:mm:ss")
            .appendFraction(ChronoField.MICRO_OF_SECOND, 0, 6, true)
            .toFormatter(ENGLISH);

    private TimeText() {}

    public static String format(LocalDateTime value)
    {
        return FORMAT.format(value);
    }

    public static LocalDate parseDate(String text)
    {
        return date(match(DATE_TEXT, text));
    }

    public static LocalDateTime parseDateTime(String text)
    {
        return dateTime(match(TIMESTAMP_TEXT, text));
    }

    public static Instant parseInstant(String text, ZoneId defaultZone)
    {
        Matcher parts = match(TIMESTAMP_TEXT, text);
        String zone = parts.group(ZONE_GROUP);
        return dateTime(parts).atZone(zone == null ? defaultZone : ZoneId.of(zone, ZoneId.SHORT_IDS)).toInstant();
    }

    private static Matcher match(Pattern pattern, String text)
    {
        Matcher matcher = pattern.matcher(text.trim());
        checkArgument(matcher.matches(), "'%s' is not a date or a timestamp", text);
        return matcher;
    }

    private static LocalDate date(Matcher parts)
    {
        return LocalDate.of(number(parts, 1, 0), number(parts, 2, 1), number(parts, 3, 1));
    }

    private static LocalDateTime dateTime(Matcher parts)
    {
        String micros = Strings.padEnd(Strings.nullToEmpty(parts.group(FRACTION_GROUP)), 6, '0').substring(0, 6);
        return date(parts).atTime(number(parts, 4, 0), number(parts, 5, 0), number(parts, 6, 0)).plus(Long.parseLong(micros), ChronoUnit.MICROS);
    }

    private static int number(Matcher parts, int group, int absent)
    {
        return parts.group(group) == null ? absent : Integer.parseInt(parts.group(group));
    }
}
