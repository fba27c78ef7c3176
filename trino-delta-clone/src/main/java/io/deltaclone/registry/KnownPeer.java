package io.deltaclone.registry;

import io.deltaclone.storage.StoragePath;

import static java.util.Objects.requireNonNull;

/**
 * Another catalog that has been given a clone from this one. Its registry is honoured from then on, whatever becomes of its configuration.
 */
public record KnownPeer(String catalog, StoragePath registry)
{
    public KnownPeer
    {
        requireNonNull(catalog, "catalog is missing");
        requireNonNull(registry, "registry is missing");
    }
}
