package io.deltaclone.storage.stores;

import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import io.deltaclone.storage.StorageConfig;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.local.LocalPaths;
import io.deltaclone.storage.local.LocalStore;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.util.Optional;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_ALLOWED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Enforces {@code delta.clone.allowed-locations}.
 */
final class AllowedLocations
{
    // Each folder in each of its spellings, and with its own links resolved.
    private final Set<StoragePath> folders;

    @Inject
    AllowedLocations(StorageConfig config, Optional<LocalStore> local)
            throws IOException
    {
        ImmutableSet.Builder<StoragePath> builder = ImmutableSet.builder();
        for (String location : config.getAllowedLocations()) {
            StoragePath folder = StoragePath.parse(location);
            if (StoreKind.of(folder) == StoreKind.LOCAL && local.isPresent()) {
                folder = local.get().locate(folder);
                builder.add(LocalPaths.resolveLinks(folder));
            }
            builder.addAll(folder.spellings());
        }
        folders = builder.build();
    }

    void check(StoragePath path)
    {
        if (folders.isEmpty()) {
            return;
        }
        if (!isInside(path)) {
            throw new TrinoException(DELTA_CLONE_LOCATION_NOT_ALLOWED, "Location %s lies outside the folders that delta.clone.allowed-locations lists".formatted(path));
        }
        if (path.isLocal() && !isInside(resolveLinks(path))) {
            throw new TrinoException(DELTA_CLONE_LOCATION_NOT_ALLOWED, "Location %s leads through a link out of the folders that delta.clone.allowed-locations lists".formatted(path));
        }
    }

    private boolean isInside(StoragePath path)
    {
        return folders.stream().anyMatch(folder -> folder.contains(path));
    }

    private static StoragePath resolveLinks(StoragePath path)
    {
        try {
            return LocalPaths.resolveLinks(path);
        }
        catch (IOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Cannot tell where %s leads: %s".formatted(path, e.getMessage()), e);
        }
    }
}
