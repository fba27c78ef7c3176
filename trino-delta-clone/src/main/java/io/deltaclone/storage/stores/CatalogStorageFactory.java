package io.deltaclone.storage.stores;

import com.google.common.base.Suppliers;
import com.google.inject.Inject;
import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.dynamodb.DynamoDbLogStores;
import io.deltaclone.storage.local.LocalStore;
import io.deltaclone.storage.object.AzureStores;
import io.deltaclone.storage.object.GcsStore;
import io.deltaclone.storage.s3.S3Stores;
import io.opentelemetry.api.trace.Tracer;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.gcs.GcsStorageFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.security.ConnectorIdentity;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.core.exception.SdkClientException;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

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
    private final Optional<CredentialVendor> vendor;
    private final Tracer tracer;

    @Inject
    CatalogStorageFactory(
            CatalogName catalog,
            TrinoFileSystemFactory fileSystems,
            Optional<LocalStore> local,
            Optional<S3Stores> s3,
            Optional<AzureStores> azure,
            Optional<GcsStorageFactory> gcs,
            Optional<DynamoDbLogStores> dynamoDb,
            AllowedLocations allowedLocations,
            Optional<CredentialVendor> vendor,
            Tracer tracer)
    {
        this.catalog = catalog;
        this.fileSystems = requireNonNull(fileSystems, "fileSystems is null");
        this.local = requireNonNull(local, "local is null");
        this.s3 = requireNonNull(s3, "s3 is null");
        this.azure = requireNonNull(azure, "azure is null");
        this.gcs = requireNonNull(gcs, "gcs is null");
        this.dynamoDb = requireNonNull(dynamoDb, "dynamoDb is null");
        this.allowedLocations = requireNonNull(allowedLocations, "allowedLocations is null");
        this.vendor = vendor;
        this.tracer = tracer;
    }

    @Override
    public Storage create(ConnectorIdentity identity)
    {
        return vendor.map(found -> create(identity, found))
                .orElseGet(() -> new CatalogStorage(catalog.toString(), stores(identity), dynamoDb, allowedLocations));
    }

    /**
     * This catalog's stores, with a vendor's credentials wherever it has some. Its Delta logs are not committed through DynamoDB.
     */
    public Storage create(ConnectorIdentity identity, CredentialVendor vendor)
    {
        Map<Object, FileStore> opened = new ConcurrentHashMap<>();
        Map<StoreKind, FileStore> stores = stores(identity);
        stores.replaceAll((kind, own) -> kind == StoreKind.LOCAL ? own : new VendedStore(own, (path, use) -> vendor.grantFor(path, use)
                                                                                                             .map(grant -> open(identity, path, grant, opened))
                                                                                                             .orElse(own)));
        return new CatalogStorage(catalog.toString(), stores, Optional.empty(), allowedLocations);
    }

    private FileStore open(ConnectorIdentity identity, StoragePath path, Grant grant, Map<Object, FileStore> opened)
    {
        VendedCredentials credentials = grant.current();
        StoreKind kind = StoreKind.of(path);
        if (kind != StoreKind.S3) {
            return opened.computeIfAbsent(credentials, _ -> requireNonNull(stores(credentials.applyTo(identity)).get(kind)));
        }
        // Each request asks the grant anew, so a listing or an upload may outlast the keys that it began with
        return opened.computeIfAbsent(grant, _ -> s3.orElseThrow().create(identity, path, () -> currentKeys(grant), tracer));
    }

    // A writer that has lost a reply looks whether its write arrived. Only for the SDK's own exceptions does it say that it can't tell.
    private static AwsCredentials currentKeys(Grant grant)
    {
        try {
            return grant.current().s3Keys();
        }
        catch (TrinoException e) {
            throw SdkClientException.create(e.getMessage());
        }
    }

    private Map<StoreKind, FileStore> stores(ConnectorIdentity identity)
    {
        TrinoFileSystem fileSystem = fileSystems.create(identity);
        Map<StoreKind, FileStore> stores = new EnumMap<>(StoreKind.class);
        local.ifPresent(store -> stores.put(StoreKind.LOCAL, store));
        s3.ifPresent(shared -> stores.put(StoreKind.S3, shared.create(identity, fileSystem)));
        azure.ifPresent(shared -> stores.put(StoreKind.AZURE, shared.create(identity, fileSystem)));
        gcs.ifPresent(clients -> stores.put(StoreKind.GCS, new GcsStore(fileSystem, Suppliers.memoize(() -> clients.create(identity)))));
        return stores;
    }
}
