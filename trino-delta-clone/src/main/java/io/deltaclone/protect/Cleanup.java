package io.deltaclone.protect;

import com.google.common.collect.Iterators;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/**
 * The right to delete files in one folder. While it is open, no new clone starts to rely on them unseen.
 */
public final class Cleanup
        implements AutoCloseable
{
    private static final int DELETE_BATCH = 1000;

    private final Lease<CleanupMarker> marker;
    private final Supplier<List<Registry>> registries;
    private final Storage storage;
    private final StoragePath folder;

    Cleanup(Lease<CleanupMarker> marker, Supplier<List<Registry>> registries, Storage storage, StoragePath folder)
    {
        this.marker = marker;
        this.registries = registries;
        this.storage = storage;
        this.folder = folder;
    }

    /**
     * @throws TrinoException if a registry or a clone can't be read; it may then need any file
     */
    public CloneNeeds needsOfClones()
    {
        return CloneNeeds.read(registries.get(), storage, folder);
    }

    public void checkHeld()
    {
        marker.checkHeld();
    }

    public void delete(Iterator<StoragePath> files)
            throws IOException
    {
        Iterator<List<StoragePath>> batches = Iterators.partition(files, DELETE_BATCH);
        while (batches.hasNext()) {
            List<StoragePath> batch = batches.next();
            marker.checkHeld();
            storage.delete(batch);
        }
    }

    @Override
    public void close()
    {
        marker.close();
    }
}
