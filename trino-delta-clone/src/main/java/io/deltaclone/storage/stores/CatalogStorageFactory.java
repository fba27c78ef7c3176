package io.deltaclone.storage.stores;

import com.google.common.base.Suppliers;
import com.google.inject.Inject;
import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.dynamodb.DynamoDbLogStores;
import io.deltaclone.storage.local.LocalStore;
import io.deltaclone.storage.object.AzureStores;
import io.deltaclone.storage.object.GcsStore;
import io.deltaclone.storage.s3.S3Stores;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.gcs.GcsStorageFactory;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.security.ConnectorIdentity;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

public final class CatalogStorageFactory
        implements StorageFactory
{
    private final CatalogName catalog;
    private final TrinoFileSystemFactory fileSystems;
    private final Optional<LocalStore> local;
    private final Optional<S3Stores> s3;
    private final Optional<AzureStores> azure;
    private final Optional<GcsStorageFactory> gcs;
    private final Optional<DynamoDbLogStores> dynamoDb;
    private final AllowedLocations allowedLocations;

    @Inject
    CatalogStorageFactory(
            CatalogName catalog,
            TrinoFileSystemFactory fileSystems,
            Optional<LocalStore> local,
            Optional<S3Stores> s3,
            Optional<AzureStores> azure,
            Optional<GcsStorageFactory> gcs,
            Optional<DynamoDbLogStores> dynamoDb,
            AllowedLocations allowedLocations)
    {
        this.catalog = catalog;
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
        this.local = requireNonNull(local, "local is null");
        this.s3 = requireNonNull(s3, "s3 is null");
        this.azure = requireNonNull(azure, "azure is null");
        this.gcs = requireNonNull(gcs, "gcs is null");
        this.dynamoDb = requireNonNull(dynamoDb, "dynamoDb is null");
        this.allowedLocations = requireNonNull(allowedLocations, "allowedLocations is null");
    }

    @Override
    public Storage create(ConnectorIdentity identity)
    {
        TrinoFileSystem fileSystem = fileSystems.create(identity);
        Map<StoreKind, FileStore> stores = new EnumMap<>(StoreKind.class);
        local.ifPresent(store -> stores.put(StoreKind.LOCAL, store));
        s3.ifPresent(shared -> stores.put(StoreKind.S3, shared.create(identity, fileSystem)));
        azure.ifPresent(shared -> stores.put(StoreKind.AZURE, shared.create(identity, fileSystem)));
        gcs.ifPresent(clients -> stores.put(StoreKind.GCS, new GcsStore(fileSystem, Suppliers.memoize(() -> clients.create(identity)))));
        return new CatalogStorage(catalog.toString(), stores, dynamoDb, allowedLocations);
    }
}
