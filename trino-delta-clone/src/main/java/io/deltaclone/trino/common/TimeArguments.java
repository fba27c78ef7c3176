package io.deltaclone.trino.common;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.time.format.DateTimeFormatter.ISO_LOCAL_TIME;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

/**
 * Reads an instant as people type it.
 */
public final class TimeArguments
{
    private static final Pattern INSTANT = Pattern.compile("(\\d{4}-\\d\\d?-\\d\\d?)(?:(?:[Tt]|\\s+)(\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)(?:(?<=\\d{9})\\d+)?)?\\s*([A-Za-z+-].*)?");
    private static final DateTimeFormatter DATE = DateTimeFormatter.ofPattern("uuuu-M-d").withResolverStyle(ResolverStyle.STRICT);

    private TimeArguments() {}

    /**
     * A date, then optionally a time (00:00 without), then optionally a zone name or offset ({@code defaultZone} without). Empty for other text.
     */
    public static Optional<Instant> parse(String text, ZoneId defaultZone)
    {
        Matcher parts = INSTANT.matcher(text.strip());
        if (!parts.matches()) {
            return Optional.empty();
        }
        try {
            String time = requireNonNullElse(parts.group(2), "00:00");
            return Optional.of(LocalDate.parse(parts.group(1), DATE)
                    .atTime(LocalTime.parse(time.indexOf(':') == 1 ? "0" + time : time, ISO_LOCAL_TIME))
                    .atZone(parts.group(3) == null ? defaultZone : zone(parts.group(3)))
                    .toInstant());
        }
        catch (DateTimeException _) {
            return Optional.empty();
        }
    }

    private static ZoneId zone(String name)
    {
        return ZoneId.of(ZoneId.getAvailableZoneIds().stream().filter(name::equalsIgnoreCase).findFirst().orElse(name.toUpperCase(ENGLISH)));
    }
}
