package io.deltaclone.storage.local;

import com.google.common.base.Throwables;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import io.trino.filesystem.local.LocalInputFile;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.OptionalLong;

/**
 * Trino's local file, except that one that is there but can't be opened is never reported as missing:
 * callers take a missing log or registry entry as leave to delete.
 */
final class LocalFile
        implements TrinoInputFile
{
    private final Path file;
    private final TrinoInputFile delegate;

    LocalFile(Path file, OptionalLong length)
    {
        Location location = Location.of("file://" + file);
        this.file = file;
        this.delegate = length.isPresent() ? new LocalInputFile(location, file, length.getAsLong(), null) : new LocalInputFile(location, file);
    }

    Path file()
    {
        return file;
    }

    @Override
    public TrinoInput newInput()
            throws IOException
    {
        try {
            return delegate.newInput();
        }
        catch (FileNotFoundException e) {
            throw explain(e);
        }
    }

    @Override
    public TrinoInputStream newStream()
            throws IOException
    {
        try {
            return delegate.newStream();
        }
        catch (FileNotFoundException e) {
            throw explain(e);
        }
    }

    @Override
    public long length()
            throws IOException
    {
        return delegate.length();
    }

    @Override
    public Instant lastModified()
            throws IOException
    {
        return delegate.lastModified();
    }

    @Override
    public boolean exists()
            throws IOException
    {
        return LocalPaths.attributes(file).filter(BasicFileAttributes::isRegularFile).isPresent();
    }

    @Override
    public Location location()
    {
        return delegate.location();
    }

    @Override
    public String toString()
    {
        return location().toString();
    }

    // java.io gives the system's reason only in the message. Looking alone won't do: the file may have been published since.
    private IOException explain(FileNotFoundException failure)
            throws IOException
    {
        String reason = String.valueOf(Throwables.getRootCause(failure).getMessage());
        if (reason.endsWith("(No such file or directory)") || !exists()) {
            return failure;
        }
        return new IOException("Cannot open " + reason);
    }
}
