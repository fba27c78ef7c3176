package io.deltaclone.storage.object;

import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;

import java.io.IOException;

/**
 * Azure and Google Cloud Storage, on which Trino's output stream creates its file on close, and only if it is absent.
 */
abstract class SpoolingStore
        extends ObjectStore
{
    /**
     * The metadata key that marks a copy made on the server. Whatever is uploaded over the copy has metadata of its own.
     */
    protected static final String COPY_MARK = "delta_clone_copy";

    private final long exclusiveSizeLimit;

    /**
     * @param exclusiveSizeLimit the size from which racing streams can damage each other
     */
    protected SpoolingStore(TrinoFileSystem fileSystem, long exclusiveSizeLimit)
    {
        super(fileSystem);
        this.exclusiveSizeLimit = exclusiveSizeLimit;
    }

    @Override
    public StagedFile stage(StoragePath path, AggregatedMemoryContext memory)
    {
        return new SpooledFile(fileSystem, path, toLocation(path), exclusiveSizeLimit, memory);
    }

    @Override
    public void copy(TrinoInputFile source, long size, StoragePath target)
            throws IOException
    {
        if (!(source instanceof ObjectFile file) || !copiesOnServer(file, target) || !tryCopyOnServer(file, size, target)) {
            super.copy(source, size, target);
        }
    }

    /**
     * @param source a file for which {@link #copiesOnServer} holds
     * @return false if the store has refused, and nothing was copied
     */
    protected abstract boolean tryCopyOnServer(ObjectFile source, long size, StoragePath target)
            throws IOException;
}
