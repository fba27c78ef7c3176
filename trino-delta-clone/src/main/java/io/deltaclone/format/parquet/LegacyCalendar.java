package io.deltaclone.format.parquet;

import io.trino.spi.type.Timestamps;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.MILLISECONDS_PER_DAY;
import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;
import static java.time.ZoneOffset.UTC;

/**
 * Old Spark, and new Spark in its legacy mode, counts days before 1582 in the Julian calendar and ignores local mean time.
 * The footer says so. Values are moved to the same calendar date and wall clock time in today's calendar.
 *
 * @param dateTimes whether dates and 64-bit timestamps are affected
 * @param int96 whether 96-bit timestamps are
 * @param zone the writer's time zone
 */
record LegacyCalendar(boolean dateTimes, boolean int96, ZoneId zone)
{
    static final LegacyCalendar NONE = new LegacyCalendar(false, false, UTC);

    private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
    private static final long CALENDARS_AGREE_FROM_MICROS = LocalDate.of(1900, 1, 1).toEpochDay() * Timestamps.MICROSECONDS_PER_DAY;

    static LegacyCalendar of(Map<String, String> footer)
    {
        String version = footer.get("org.apache.spark.version");
        if (version == null) {
            return NONE;
        }
        boolean before3 = version.startsWith("1.") || version.startsWith("2.");
        boolean dateTimes = before3 || footer.containsKey("org.apache.spark.legacyDateTime");
        boolean int96 = before3 || version.startsWith("3.0.") || footer.containsKey("org.apache.spark.legacyINT96");
        return dateTimes || int96 ? new LegacyCalendar(dateTimes, int96, zone(footer.getOrDefault("org.apache.spark.timeZone", "UTC"))) : NONE;
    }

    private static ZoneId zone(String name)
    {
        try {
            return ZoneId.of(name, ZoneId.SHORT_IDS);
        }
        catch (DateTimeException _) {
            return UTC;
        }
    }

    long rebaseDays(int days)
    {
        if (!dateTimes || days >= FIRST_GREGORIAN_DAY) {
            return days;
        }
        return wallClock((long) days * MILLISECONDS_PER_DAY, UTC).toLocalDate().toEpochDay();
    }

    long rebaseMicros(long micros)
    {
        if (micros >= CALENDARS_AGREE_FROM_MICROS) {
            return micros;
        }
        long millis = wallClock(floorDiv(micros, MICROSECONDS_PER_MILLISECOND), zone).atZone(zone).toInstant().toEpochMilli();
        return millis * MICROSECONDS_PER_MILLISECOND + floorMod(micros, MICROSECONDS_PER_MILLISECOND);
    }

    private static LocalDateTime wallClock(long epochMillis, ZoneId zone)
    {
        Calendar hybrid = new GregorianCalendar(TimeZone.getTimeZone(zone), Locale.ROOT);
        hybrid.setTimeInMillis(epochMillis);
        int year = hybrid.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - hybrid.get(Calendar.YEAR) : hybrid.get(Calendar.YEAR);
        // Days are added, since some Julian leap days have no Gregorian twin
        return LocalDate.of(year, hybrid.get(Calendar.MONTH) + 1, 1)
                .plusDays(hybrid.get(Calendar.DAY_OF_MONTH) - 1)
                .atTime(hybrid.get(Calendar.HOUR_OF_DAY), hybrid.get(Calendar.MINUTE), hybrid.get(Calendar.SECOND))
                .plus(hybrid.get(Calendar.MILLISECOND), ChronoUnit.MILLIS);
    }
}
