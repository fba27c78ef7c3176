package io.deltaclone.write.file;

import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Function;
import java.util.zip.CRC32C;

/**
 * A file that takes up nothing on the store until its first byte, which for most Parquet files comes just before their last.
 */
public final class NewFile
        extends OutputStream
{
    private final Storage storage;
    private final StoragePath path;
    private final AggregatedMemoryContext memory;
    private final Function<IOException, TrinoException> failure;
    private final CRC32C checksum = new CRC32C();
    private @Nullable StagedFile staged;

    NewFile(Storage storage, StoragePath path, AggregatedMemoryContext memory, Function<IOException, TrinoException> failure)
    {
        this.failure = failure;
        this.storage = storage;
        this.path = path;
        this.memory = memory;
    }

    @Override
    public void write(int value)
    {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length)
    {
        try {
            staged().output().write(bytes, offset, length);
            checksum.update(bytes, offset, length);
        }
        catch (IOException e) {
            // Trino's Parquet writer would pass it on unchecked, as an internal error
            throw failure.apply(e);
        }
    }

    public void publish()
            throws IOException
    {
        try (StagedFile file = staged()) {
            staged = null;
            file.publish();
        }
    }

    int checksum()
    {
        return (int) checksum.getValue();
    }

    StoragePath path()
    {
        return path;
    }

    void discardUnpublished()
            throws IOException
    {
        if (staged != null) {
            staged.close();
        }
    }

    private StagedFile staged()
            throws IOException
    {
        if (staged == null) {
            staged = storage.stage(path, memory);
        }
        return staged;
    }
}
