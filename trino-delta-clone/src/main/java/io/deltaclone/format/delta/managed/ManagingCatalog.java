package io.deltaclone.format.delta.managed;

import io.deltaclone.storage.StoragePath;

import java.util.Optional;

/**
 * A catalog that decides which commits its catalog-managed tables have. Thread-safe.
 */
public interface ManagingCatalog
{
    /**
     * Whether such a table has lately been seen in this folder. Makes no request.
     */
    boolean remembers(StoragePath root);

    /**
     * The table in this folder as it is now. The answer is never cached.
     *
     * @param search whether to go through all of the catalog's tables if none is remembered there
     */
    Optional<ManagedTable> find(StoragePath root, boolean search);
}
