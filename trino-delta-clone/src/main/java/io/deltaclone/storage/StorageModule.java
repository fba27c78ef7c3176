package io.deltaclone.storage;

import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.deltaclone.storage.local.LocalStore;
import io.trino.filesystem.manager.FileSystemConfig;
import io.trino.filesystem.manager.FileSystemModule;
import io.trino.spi.connector.ConnectorContext;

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
        configBinder(binder).bindConfig(StorageConfig.class);
        binder.bind(AllowedLocations.class).in(SINGLETON);
        binder.bind(CatalogStorageFactory.class).in(SINGLETON);
        newOptionalBinder(binder, StorageFactory.class).setDefault().to(CatalogStorageFactory.class);

        FileSystemConfig fileSystems = buildConfigObject(FileSystemConfig.class);
        newOptionalBinder(binder, LocalStore.class);
        if (fileSystems.isLocalEnabled()) {
            binder.bind(LocalStore.class).in(SINGLETON);
        }
    }
}
