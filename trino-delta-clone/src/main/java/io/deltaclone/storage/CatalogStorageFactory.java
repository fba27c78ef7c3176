package io.deltaclone.storage;

import com.google.inject.Inject;
import io.deltaclone.storage.local.LocalStore;
import io.trino.spi.security.ConnectorIdentity;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

public final class CatalogStorageFactory
        implements StorageFactory
{
    private final Optional<LocalStore> local;
    private final AllowedLocations allowedLocations;

    @Inject
    CatalogStorageFactory(Optional<LocalStore> local, AllowedLocations allowedLocations)
    {
        this.local = requireNonNull(local, "local is null");
        this.allowedLocations = requireNonNull(allowedLocations, "allowedLocations is null");
    }

    @Override
    public Storage create(ConnectorIdentity identity)
    {
        Map<StoreKind, FileStore> stores = new EnumMap<>(StoreKind.class);
        local.ifPresent(store -> stores.put(StoreKind.LOCAL, store));
        return new CatalogStorage(stores, allowedLocations);
    }
}
