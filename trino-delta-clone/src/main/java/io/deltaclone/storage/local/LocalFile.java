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
            return new Input(super.newInput());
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

    private final class Input
            implements TrinoInput
    {
        private final TrinoInput input;

        Input(TrinoInput input)
        {
            this.input = input;
        }

        @Override
        public void readFully(long position, byte[] buffer, int offset, int length)
                throws IOException
        {
            input.readFully(position, buffer, offset, length);
        }

        // Trino looks the length up by name, and so finds an open file empty once it is deleted. That would be reported as damage
        @Override
        public int readTail(byte[] buffer, int offset, int length)
                throws IOException
        {
            int read = input.readTail(buffer, offset, length);
            if (read == 0 && !exists()) {
                throw new FileNotFoundException(location().toString());
            }
            return read;
        }

        @Override
        public void close()
                throws IOException
        {
            input.close();
        }
    }
}
