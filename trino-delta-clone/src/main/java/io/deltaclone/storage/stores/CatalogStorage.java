package io.deltaclone.storage.stores;

import com.google.common.collect.ImmutableMap;
import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.LinkKind;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoreChecksum;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.dynamodb.DynamoDbLogStores;
import io.deltaclone.storage.local.LocalPaths;
import io.deltaclone.storage.local.LocalStore;
import io.deltaclone.storage.log.ExclusiveCreateLogStore;
import io.deltaclone.storage.object.ObjectStore;
import io.deltaclone.storage.s3.S3Store;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.storage.stores.CredentialVendor.Use.READ_FILE;
import static io.deltaclone.storage.stores.CredentialVendor.Use.WRITE_FILE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

/**
 * Hands each path to the store of its scheme.
 */
final class CatalogStorage
        implements Storage
{
    private final String catalog;
    private final Map<StoreKind, FileStore> stores;
    private final Optional<DynamoDbLogStores> dynamoDb;
    private final AllowedLocations allowedLocations;

    CatalogStorage(String catalog, Map<StoreKind, FileStore> stores, Optional<DynamoDbLogStores> dynamoDb, AllowedLocations allowedLocations)
    {
        this.catalog = catalog;
        this.stores = ImmutableMap.copyOf(stores);
        this.dynamoDb = requireNonNull(dynamoDb, "dynamoDb is null");
        this.allowedLocations = requireNonNull(allowedLocations, "allowedLocations is null");
    }

    @Override
    public String catalog()
    {
        return catalog;
    }

    @Override
    public StoragePath locate(String location)
    {
        StoragePath path = StoragePath.parse(location.strip());
        return storeOf(path).locate(path);
    }

    @Override
    public void checkAllowed(StoragePath path)
    {
        allowedLocations.check(path);
    }

    @Override
    public TrinoInputFile inputFile(StoragePath path)
    {
        return storeOf(path).inputFile(path, OptionalLong.empty());
    }

    @Override
    public TrinoInputFile inputFile(StoragePath path, long length)
    {
        return storeOf(path).inputFile(path, OptionalLong.of(length));
    }

    @Override
    public Optional<StoredFile> find(StoragePath path)
            throws IOException
    {
        return storeOf(path).find(path);
    }

    @Override
    public Stream<StoredFile> list(StoragePath folder)
            throws IOException
    {
        return storeOf(folder).list(folder);
    }

    @Override
    public StagedFile stage(StoragePath path, AggregatedMemoryContext memory)
            throws IOException
    {
        return storeOf(path).stage(path, memory);
    }

    @Override
    public void copy(Storage sourceStorage, StoragePath source, long size, StoragePath target)
            throws IOException
    {
        storeOf(target).copy(sourceStorage.inputFile(source), size, target);
    }

    @Override
    public boolean tryCopyUnchanged(Storage sourceStorage, StoragePath source, long size, Instant since, StoragePath target)
            throws IOException
    {
        return storeOf(target, WRITE_FILE) instanceof S3Store s3
                && s3.tryCopyUnchanged(sourceStorage.inputFile(source), size, since, target);
    }

    @Override
    public boolean copiesOnServer(Storage sourceStorage, StoragePath source, StoragePath target)
    {
        return storeOf(target, WRITE_FILE) instanceof ObjectStore store && store.copiesOnServer(sourceStorage.inputFile(source), target);
    }

    @Override
    public Optional<StoreChecksum> storeChecksum(StoragePath path)
            throws IOException
    {
        return storeOf(path, READ_FILE) instanceof ObjectStore store ? store.checksum(path) : Optional.empty();
    }

    @Override
    public void link(LinkKind kind, StoragePath source, StoragePath target)
            throws IOException
    {
        if (!(storeOf(source) instanceof LocalStore) || !(storeOf(target) instanceof LocalStore local)) {
            throw new TrinoException(NOT_SUPPORTED, "Cannot link %s to %s: links need both on local disk".formatted(target, source));
        }
        local.link(kind, source, target);
    }

    @Override
    public StoragePath resolveLinks(StoragePath path)
            throws IOException
    {
        return path.isLocal() ? LocalPaths.resolveLinks(path) : path.spellings().getFirst();
    }

    @Override
    public void delete(Collection<StoragePath> files)
            throws IOException
    {
        for (Map.Entry<FileStore, List<StoragePath>> entry : files.stream().collect(groupingBy(this::storeOf)).entrySet()) {
            entry.getKey().delete(entry.getValue());
        }
    }

    @Override
    public void deleteFolder(StoragePath folder)
            throws IOException
    {
        storeOf(folder).deleteFolder(folder);
    }

    @Override
    public void deleteEmptyFolders(StoragePath folder, Instant stagedBefore)
            throws IOException
    {
        storeOf(folder).deleteEmptyFolders(folder, stagedBefore);
    }

    @Override
    public LogStore logStore(StoragePath tableRoot)
    {
        FileStore store = VendedStore.within(storeOf(tableRoot), tableRoot);
        LogStore log = store instanceof S3Store s3 && dynamoDb.isPresent() ? dynamoDb.get().create(s3, tableRoot) : new ExclusiveCreateLogStore(store, tableRoot, this::checkAllowed);
        // Either folder may be a link, though the table's own is allowed.
        checkAllowed(log.folder());
        checkAllowed(log.folder().child("_sidecars"));
        return log;
    }

    private FileStore storeOf(StoragePath path, CredentialVendor.Use use)
    {
        return VendedStore.behind(storeOf(path), path, use);
    }

    private FileStore storeOf(StoragePath path)
    {
        StoreKind kind = StoreKind.of(path);
        FileStore store = stores.get(kind);
        if (store == null) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, "Cannot reach %s: the scheme '%s' needs the catalog property %s=true".formatted(path, path.scheme(), kind.enablingProperty()));
        }
        return store;
    }
}
