package io.deltaclone.format.delta;

import com.google.inject.Inject;
import io.deltaclone.format.delta.managed.CatalogLogStore;
import io.deltaclone.format.delta.managed.ManagingCatalog;
import io.deltaclone.format.delta.managed.ManagingCatalogs;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.security.ConnectorIdentity;

import java.util.Optional;

/**
 * Opens the logs of a catalog's tables.
 */
public final class DeltaLogs
{
    private final StorageFactory storageFactory;
    private final ParquetFiles parquet;
    private final LogCache cache;
    private final LogConfig config;
    private final Optional<ManagingCatalog> ownCatalog;
    private final ManagingCatalogs catalogs;

    @Inject
    DeltaLogs(
            StorageFactory storageFactory,
            ParquetFiles parquet,
            LogCache cache,
            LogConfig config,
            Optional<ManagingCatalog> ownCatalog,
            ManagingCatalogs catalogs)
    {
        this.storageFactory = storageFactory;
        this.parquet = parquet;
        this.cache = cache;
        this.config = config;
        this.ownCatalog = ownCatalog;
        this.catalogs = catalogs;
    }

    public void forgetCached()
    {
        cache.clear();
    }

    public DeltaLog open(ConnectorIdentity identity, StoragePath root)
    {
        return open(storageFactory.create(identity), root);
    }

    /**
     * Reads nothing yet, so the table need not exist.
     */
    public DeltaLog open(Storage storage, StoragePath root)
    {
        storage.checkAllowed(root);
        CatalogLogStore store = new CatalogLogStore(storage.logStore(root), ownCatalog, catalogs);
        LogFiles files = new LogFiles(store, parquet, cache, config.isVerifyChecksums());
        return new DeltaLog(storage, root, files, config.getDefaultCheckpointInterval());
    }
}
