package io.deltaclone.storage.object;

import io.deltaclone.storage.ForwardingInputFile;
import io.deltaclone.storage.StoragePath;
import io.trino.filesystem.TrinoInputFile;

/**
 * A file that carries its own catalog's access to the store that copies it, and to the cache.
 */
public final class ObjectFile
        extends ForwardingInputFile
{
    private final ObjectStore store;
    private final StoragePath path;

    ObjectFile(TrinoInputFile delegate, ObjectStore store, StoragePath path)
    {
        super(delegate);
        this.store = store;
        this.path = path;
    }

    public ObjectStore store()
    {
        return store;
    }

    public StoragePath path()
    {
        return path;
    }
}
