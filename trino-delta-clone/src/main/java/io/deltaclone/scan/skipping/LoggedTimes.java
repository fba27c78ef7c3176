package io.deltaclone.scan.skipping;

import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.TimeZoneKey;
import org.jspecify.annotations.Nullable;

/**
 * Shows the log's times, for which a writer can give any number, as {@code timestamp(3) with time zone}.
 */
public final class LoggedTimes
{
    private LoggedTimes() {}

    /**
     * Null for a time beyond the type's range, such as one given in nanoseconds.
     */
    public static @Nullable Long toNative(long epochMillis, TimeZoneKey zone)
    {
        try {
            return DateTimeEncoding.packDateTimeWithZone(epochMillis, zone);
        }
        catch (IllegalArgumentException _) {
            return null;
        }
    }
}
