package io.deltaclone.write.file;

import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.memory.context.AggregatedMemoryContext;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.OutputStream;

/**
 * A file that takes up nothing on the store until its first byte, which for most Parquet files comes just before their last.
 */
public final class NewFile
        extends OutputStream
{
    private final Storage storage;
    private final StoragePath path;
    private final AggregatedMemoryContext memory;
    private @Nullable StagedFile staged;

    NewFile(Storage storage, StoragePath path, AggregatedMemoryContext memory)
    {
        this.storage = storage;
        this.path = path;
        this.memory = memory;
    }

    @Override
    public void write(int value)
            throws IOException
    {
        staged().output().write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length)
            throws IOException
    {
        staged().output().write(bytes, offset, length);
    }

    public void publish()
            throws IOException
    {
        try (StagedFile file = staged()) {
            staged = null;
            file.publish();
        }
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
