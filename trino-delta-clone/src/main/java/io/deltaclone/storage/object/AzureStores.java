package io.deltaclone.storage.object;

import com.google.inject.Inject;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.azure.AzureFileSystemConfig;
import io.trino.filesystem.azure.AzureFileSystemFactory;
import io.trino.spi.security.ConnectorIdentity;

/**
 * What a catalog's users share on Azure.
 */
public final class AzureStores
{
    private final TrinoFileSystemFactory bareFileSystems;
    private final AzureFileSystemConfig config;

    @Inject
    AzureStores(AzureFileSystemFactory bareFileSystems, AzureFileSystemConfig config)
    {
        this.bareFileSystems = bareFileSystems;
        this.config = config;
    }

    public AzureStore create(ConnectorIdentity identity, TrinoFileSystem fileSystem)
    {
        return new AzureStore(fileSystem, bareFileSystems.create(identity), config);
    }
}
