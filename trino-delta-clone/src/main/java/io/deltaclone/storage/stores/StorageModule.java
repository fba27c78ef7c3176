package io.deltaclone.storage.stores;

import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.deltaclone.storage.StorageConfig;
import io.deltaclone.storage.StorageConfig.LogStoreKind;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.dynamodb.DynamoDbConfig;
import io.deltaclone.storage.dynamodb.DynamoDbLogStores;
import io.deltaclone.storage.local.LocalStore;
import io.deltaclone.storage.object.AzureStores;
import io.deltaclone.storage.object.FileCache;
import io.deltaclone.storage.s3.S3Stores;
import io.trino.filesystem.cache.CacheKeyProvider;
import io.trino.filesystem.gcs.GcsStorageFactory;
import io.trino.filesystem.manager.FileSystemConfig;
import io.trino.filesystem.manager.FileSystemModule;
import io.trino.spi.connector.ConnectorContext;

import java.util.Optional;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;
import static java.util.Objects.requireNonNull;

/**
 * Binds {@link StorageFactory}, and Trino's file systems beneath it. The binding is a default: another module may set
 * one that wraps {@link CatalogStorageFactory}.
 */
public final class StorageModule
        extends AbstractConfigurationAwareModule
{
    private final String catalogName;
    private final ConnectorContext context;

    public StorageModule(String catalogName, ConnectorContext context)
    {
        this.catalogName = requireNonNull(catalogName, "catalogName is null");
        this.context = requireNonNull(context, "context is null");
    }

    @Override
    protected void setup(Binder binder)
    {
        install(new FileSystemModule(catalogName, context, false));
        // Trino's file systems would cache every file, and tell its versions apart by a time in whole seconds
        newOptionalBinder(binder, CacheKeyProvider.class).setBinding().toInstance(_ -> Optional.empty());
        binder.bind(FileCache.class).in(SINGLETON);
        binder.bind(AllowedLocations.class).in(SINGLETON);
        newOptionalBinder(binder, CredentialVendor.class);
        binder.bind(CatalogStorageFactory.class).in(SINGLETON);
        newOptionalBinder(binder, StorageFactory.class).setDefault().to(CatalogStorageFactory.class);

        FileSystemConfig fileSystems = buildConfigObject(FileSystemConfig.class);
        newOptionalBinder(binder, LocalStore.class);
        if (fileSystems.isLocalEnabled()) {
            binder.bind(LocalStore.class).in(SINGLETON);
        }
        newOptionalBinder(binder, S3Stores.class);
        if (fileSystems.isS3Enabled()) {
            binder.bind(S3Stores.class).in(SINGLETON);
        }
        newOptionalBinder(binder, AzureStores.class);
        if (fileSystems.isAzureEnabled()) {
            binder.bind(AzureStores.class).in(SINGLETON);
        }
        newOptionalBinder(binder, GcsStorageFactory.class);
        newOptionalBinder(binder, DynamoDbLogStores.class);
        if (buildConfigObject(StorageConfig.class).getLogStore() == LogStoreKind.DYNAMODB) {
            if (!fileSystems.isS3Enabled()) {
                binder.addError("delta.clone.log-store=dynamodb is for tables on S3, and needs fs.s3.enabled=true");
            }
            configBinder(binder).bindConfig(DynamoDbConfig.class);
            binder.bind(DynamoDbLogStores.class).in(SINGLETON);
        }
    }
}
