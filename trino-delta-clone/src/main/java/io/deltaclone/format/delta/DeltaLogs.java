package io.deltaclone.format.delta;

import com.google.inject.Inject;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.security.ConnectorIdentity;

/**
 * Opens the logs of a catalog's tables.
 */
public final class DeltaLogs
{
    private final StorageFactory storageFactory;
    private final ParquetFiles parquet;
    private final LogCache cache;
    private final LogConfig config;

    @Inject
    DeltaLogs(StorageFactory storageFactory, ParquetFiles parquet, LogCache cache, LogConfig config)
    {
        this.storageFactory = storageFactory;
        this.parquet = parquet;
        this.cache = cache;
        this.config = config;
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
        return new DeltaLog(storage, root, new LogFiles(storage.logStore(root), parquet, cache, config.isVerifyChecksums()), config.getDefaultCheckpointInterval());
    }
}
