package io.deltaclone.storage.local;

import com.google.common.base.Throwables;
import io.deltaclone.storage.ForwardingInputFile;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputStream;
import io.trino.filesystem.local.LocalInputFile;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.OptionalLong;

/**
 * Trino's local file, except that one that is there but can't be opened is never reported as missing:
 * callers take a missing log or registry entry as leave to delete.
 */
final class LocalFile
        extends ForwardingInputFile
{
    private final Path file;

    LocalFile(Path file, OptionalLong length)
    {
        Location location = Location.of("file://" + file);
        super(length.isPresent() ? new LocalInputFile(location, file, length.getAsLong(), null) : new LocalInputFile(location, file));
        this.file = file;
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
            return super.newInput();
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
            return super.newStream();
        }
        catch (FileNotFoundException e) {
            throw explain(e);
        }
    }

    @Override
    public boolean exists()
            throws IOException
    {
        return LocalPaths.attributes(file).filter(BasicFileAttributes::isRegularFile).isPresent();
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
