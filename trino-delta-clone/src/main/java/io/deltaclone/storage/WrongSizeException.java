package io.deltaclone.storage;

import io.trino.filesystem.Location;

import java.io.IOException;

/**
 * A file's size is not the recorded one. Unlike a failure of the store, trying again does not help.
 */
public final class WrongSizeException
        extends IOException
{
    WrongSizeException(Location file, long expected, long actual)
    {
        super("File %s has %s bytes, but %s were expected".formatted(file, actual, expected));
    }
}
