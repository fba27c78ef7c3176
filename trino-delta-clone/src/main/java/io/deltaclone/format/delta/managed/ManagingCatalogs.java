package io.deltaclone.format.delta.managed;

import io.airlift.log.Logger;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The managing catalogs that run on one server. A clone and its lender often lie in different catalogs, and each has to read the
 * other's log.
 */
public final class ManagingCatalogs
{
    private static final Logger log = Logger.get(ManagingCatalogs.class);

    private final Set<ManagingCatalog> running = ConcurrentHashMap.newKeySet();

    public void add(ManagingCatalog catalog)
    {
        running.add(catalog);
    }

    public void remove(ManagingCatalog catalog)
    {
        running.remove(catalog);
    }

    boolean remember(StoragePath root)
    {
        return running.stream().anyMatch(catalog -> catalog.remembers(root));
    }

    /**
     * @param own is asked first, and only its failure is the caller's
     */
    Optional<ManagedTable> find(Optional<ManagingCatalog> own, StoragePath root, boolean search)
    {
        return own.flatMap(catalog -> catalog.find(root, search)).or(() -> running.stream()
                .filter(catalog -> !own.equals(Optional.of(catalog)))
                .flatMap(catalog -> tryToFind(catalog, root, search).stream())
                .findFirst());
    }

    private static Optional<ManagedTable> tryToFind(ManagingCatalog catalog, StoragePath root, boolean search)
    {
        try {
            return catalog.find(root, search);
        }
        catch (TrinoException e) {
            log.warn(e, "Could not ask another catalog about the table at %s", root);
            return Optional.empty();
        }
    }
}
