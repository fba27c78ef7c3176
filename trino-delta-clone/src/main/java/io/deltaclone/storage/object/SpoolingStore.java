package io.deltaclone.storage.object;

import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.memory.context.AggregatedMemoryContext;

import java.io.IOException;
import java.util.Optional;

/**
 * Azure and Google Cloud Storage, on which Trino's output stream creates its file on close, and only if it is absent.
 */
public sealed class SpoolingStore
        extends ObjectStore
        permits GcsStore
{
    private final long exclusiveSizeLimit;

    /**
     * @param exclusiveSizeLimit the size from which racing streams can damage each other
     */
    public SpoolingStore(TrinoFileSystem fileSystem, long exclusiveSizeLimit)
    {
        super(fileSystem);
        this.exclusiveSizeLimit = exclusiveSizeLimit;
    }

    @Override
    public Optional<StoredFile> find(StoragePath path)
            throws IOException
    {
        // Azure shows a folder as an empty blob.
        Optional<StoredFile> file = super.find(path);
        if (file.isPresent() && file.get().size() == 0 && fileSystem.directoryExists(toLocation(path)).orElse(false)) {
            return Optional.empty();
        }
        return file;
    }

    @Override
    public StagedFile stage(StoragePath path, AggregatedMemoryContext memory)
    {
        return new SpooledFile(fileSystem, path, toLocation(path), exclusiveSizeLimit, memory);
    }
}
