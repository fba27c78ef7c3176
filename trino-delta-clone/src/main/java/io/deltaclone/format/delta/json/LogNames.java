package io.deltaclone.format.delta.json;

import com.google.common.base.Strings;

/**
 * The names of the files in {@code _delta_log}.
 */
public final class LogNames
{
    public static final String LAST_CHECKPOINT = "_last_checkpoint";
    public static final String SIDECARS = "_sidecars";

    private static final int VERSION_DIGITS = 20;

    private LogNames() {}

    public static String prefix(long version)
    {
        return Strings.padStart(Long.toString(version), VERSION_DIGITS, '0');
    }

    public static String commit(long version)
    {
        return prefix(version) + ".json";
    }

    public static String checksum(long version)
    {
        return prefix(version) + ".crc";
    }

    public static String checkpoint(long version)
    {
        return prefix(version) + ".checkpoint.parquet";
    }
}
