package io.deltaclone.operation.verify;

import static java.util.Locale.ENGLISH;

/**
 * What is wrong with a file. Users see these names, in lower case.
 */
public enum Problem
{
    MISSING,
    WRONG_SIZE,
    /**
     * A file of a Parquet source that has been written anew under its name.
     */
    OVERWRITTEN,
    BAD_FOOTER,
    BAD_CHECKSUM,
    UNREADABLE,
    /**
     * A relative holds other bytes, and nothing tells which are right.
     */
    DIFFERS,
    /**
     * No checksum is known, and no relative has the file.
     */
    UNVERIFIED,
    BAD_LOG;

    public String label()
    {
        return name().toLowerCase(ENGLISH);
    }
}
