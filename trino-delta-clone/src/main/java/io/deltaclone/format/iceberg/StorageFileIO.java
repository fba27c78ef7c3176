package io.deltaclone.format.iceberg;

import com.google.common.base.CharMatcher;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import io.trino.spi.TrinoException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

import java.io.IOException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * Iceberg's view of a catalog's storage. It reaches allowed locations only, and deletes nothing.
 */
record StorageFileIO(Storage storage)
        implements FileIO
{
    /**
     * The file that a path in Iceberg's metadata names. Nothing in such a path is percent-encoded.
     */
    StoragePath resolve(String location)
    {
        StoragePath path = storage.locate(location);
        if (!path.isLocal() && !CharMatcher.is('/').trimTrailingFrom(location).endsWith(path.authority() + path.path())) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, "Iceberg path '%s' has an empty or dotted segment, which engines read differently. Rewrite the table's files under a plain location".formatted(location));
        }
        storage.checkAllowed(path);
        return path;
    }

    @Override
    public InputFile newInputFile(String location)
    {
        return new Input(location, storage.inputFile(resolve(location)));
    }

    @Override
    public OutputFile newOutputFile(String location)
    {
        return new Output(this, location);
    }

    @Override
    public void deleteFile(String location)
    {
        throw new UnsupportedOperationException("Iceberg's library may not delete " + location);
    }

    private record Input(String location, TrinoInputFile file)
            implements InputFile
    {
        @Override
        public long getLength()
        {
            return IcebergFailures.guard(location, file::length);
        }

        @Override
        public SeekableInputStream newStream()
        {
            return new Reading(IcebergFailures.guard(location, file::newStream));
        }

        @Override
        public boolean exists()
        {
            return IcebergFailures.guard(location, file::exists);
        }
    }

    private record Output(StorageFileIO io, String location)
            implements OutputFile
    {
        // Every name that we write is unique, or follows from the content
        @Override
        public PositionOutputStream create()
        {
            return createOrOverwrite();
        }

        @Override
        public PositionOutputStream createOrOverwrite()
        {
            return new Writing(IcebergFailures.guard(location, () -> io.storage().stage(io.resolve(location), newSimpleAggregatedMemoryContext())));
        }

        @Override
        public InputFile toInputFile()
        {
            return io.newInputFile(location);
        }
    }

    private static final class Reading
            extends SeekableInputStream
    {
        private final TrinoInputStream input;

        Reading(TrinoInputStream input)
        {
            this.input = input;
        }

        @Override
        public long getPos()
                throws IOException
        {
            return input.getPosition();
        }

        @Override
        public void seek(long position)
                throws IOException
        {
            input.seek(position);
        }

        @Override
        public int read()
                throws IOException
        {
            return input.read();
        }

        @Override
        public int read(byte[] buffer, int offset, int length)
                throws IOException
        {
            return input.read(buffer, offset, length);
        }

        @Override
        public void close()
                throws IOException
        {
            input.close();
        }
    }

    // The file appears when the stream is closed, unless a write has failed.
    private static final class Writing
            extends PositionOutputStream
    {
        private final StagedFile file;
        private long position;
        private boolean publishable = true;

        Writing(StagedFile file)
        {
            this.file = file;
        }

        @Override
        public long getPos()
        {
            return position;
        }

        @Override
        public void write(int value)
                throws IOException
        {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] buffer, int offset, int length)
                throws IOException
        {
            boolean whole = publishable;
            publishable = false;
            file.output().write(buffer, offset, length);
            position += length;
            publishable = whole;
        }

        @Override
        public void close()
                throws IOException
        {
            try (file) {
                if (publishable) {
                    publishable = false;
                    file.publish();
                }
            }
        }
    }
}
