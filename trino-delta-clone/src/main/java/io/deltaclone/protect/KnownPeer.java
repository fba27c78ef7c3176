package io.deltaclone.protect;

import io.deltaclone.storage.StoragePath;

import static java.util.Objects.requireNonNull;

/**
 * Another catalog that has borrowed from a folder of this one's. For that folder its registry is honoured from then on,
 * whatever becomes of its configuration.
 */
public record KnownPeer(String catalog, StoragePath registry, StoragePath lender)
{
    public KnownPeer
    {
        requireNonNull(catalog, "catalog is missing");
        requireNonNull(registry, "registry is missing");
        requireNonNull(lender, "lender is missing");
    }
}
