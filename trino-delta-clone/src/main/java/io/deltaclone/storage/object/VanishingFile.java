package io.deltaclone.storage.object;

import com.azure.core.exception.AzureException;
import com.google.cloud.storage.StorageException;
import io.deltaclone.storage.ForwardingInputFile;
import io.deltaclone.storage.StoragePath;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import io.trino.spi.metrics.Metrics;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Instant;

/**
 * Reports a file that is deleted in the middle of a read as missing, where Trino's file system gives a plain failure. The store is
 * asked whether it is gone, since the reply to a read can't tell: on GCS a file that has been overwritten gets a 404 too.
 * Any other failure gets the store's own complaint, such as an expired token.
 */
final class VanishingFile
        extends ForwardingInputFile
{
    private final StoragePath path;
    private final TrinoFileSystem fileSystem;

    private interface Read<T>
    {
        T run()
                throws IOException;
    }

    VanishingFile(TrinoInputFile file, StoragePath path, TrinoFileSystem fileSystem)
    {
        super(file);
        this.path = path;
        this.fileSystem = fileSystem;
    }

    @Override
    public TrinoInput newInput()
            throws IOException
    {
        return new Input(super.newInput());
    }

    @Override
    public TrinoInputStream newStream()
            throws IOException
    {
        return new Sequential(watched(super::newStream));
    }

    @Override
    public long length()
            throws IOException
    {
        return explained(super::length);
    }

    @Override
    public Instant lastModified()
            throws IOException
    {
        return explained(super::lastModified);
    }

    @Override
    public boolean exists()
            throws IOException
    {
        return explained(super::exists);
    }

    private <T> T explained(Read<T> read)
            throws IOException
    {
        try {
            return read.run();
        }
        catch (FileNotFoundException | InterruptedIOException | EOFException e) {
            throw e;
        }
        catch (IOException | AzureException | StorageException e) {
            throw ObjectStore.failure("read", path, e);
        }
    }

    private <T> T watched(Read<T> read)
            throws IOException
    {
        try {
            return explained(read);
        }
        catch (FileNotFoundException | InterruptedIOException e) {
            throw e;
        }
        catch (IOException e) {
            if (!isGone(e)) {
                throw e;
            }
            FileNotFoundException missing = new FileNotFoundException(location().toString());
            missing.initCause(e);
            throw missing;
        }
    }

    private boolean isGone(IOException failure)
    {
        try {
            return !fileSystem.newInputFile(location()).exists();
        }
        catch (IOException | RuntimeException e) {
            failure.addSuppressed(e);
            return false;
        }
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
            watched(() -> {
                input.readFully(position, buffer, offset, length);
                return length;
            });
        }

        @Override
        public int readTail(byte[] buffer, int offset, int length)
                throws IOException
        {
            return watched(() -> input.readTail(buffer, offset, length));
        }

        @Override
        public Metrics getMetrics()
        {
            return input.getMetrics();
        }

        @Override
        public void close()
                throws IOException
        {
            input.close();
        }
    }

    private final class Sequential
            extends TrinoInputStream
    {
        private final TrinoInputStream stream;

        Sequential(TrinoInputStream stream)
        {
            this.stream = stream;
        }

        @Override
        public int read()
                throws IOException
        {
            return watched(stream::read);
        }

        @Override
        public int read(byte[] buffer, int offset, int length)
                throws IOException
        {
            return watched(() -> stream.read(buffer, offset, length));
        }

        @Override
        public long skip(long count)
                throws IOException
        {
            return watched(() -> stream.skip(count));
        }

        @Override
        public long getPosition()
                throws IOException
        {
            return stream.getPosition();
        }

        @Override
        public void seek(long position)
                throws IOException
        {
            stream.seek(position);
        }

        @Override
        public void close()
                throws IOException
        {
            stream.close();
        }
    }
}
