package io.deltaclone.storage.object;

import com.google.inject.Inject;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.cache.CacheInputFile;
import io.trino.filesystem.cache.TrinoFileSystemCache;

import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The nodes' cache of data files, which {@code fs.cache.enabled} switches on. It holds only what is opened through this class, so that
 * logs, the registry, copies and checks always read the store.
 */
public final class FileCache
{
    private final Optional<TrinoFileSystemCache> cache;

    @Inject
    FileCache(Optional<TrinoFileSystemCache> cache)
    {
        this.cache = cache;
    }

    public boolean isEnabled()
    {
        return cache.isPresent();
    }

    /**
     * Costs one request. Only the store knows whether another node or engine has overwritten or deleted the file, and whether this user
     * may read it. A file on local disk is returned as it is.
     */
    public TrinoInputFile cached(TrinoInputFile file)
            throws IOException
    {
        if (cache.isEmpty() || !(file instanceof ObjectFile object)) {
            return file;
        }
        Revision revision = object.store().revision(object.path());
        // Nothing in the key depends on the table that names the file
        Optional<String> key = Optional.of(object.path().spellings().getFirst().canonical() + "#" + revision.size() + "#" + revision.tag());
        OptionalLong size = OptionalLong.of(revision.size());
        return new CacheInputFile(object.store().inputFile(object.path(), size), cache.get(), _ -> key, size, Optional.empty());
    }
}
