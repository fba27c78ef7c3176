package io.deltaclone.protect.entry;

import io.deltaclone.storage.StoragePath;

import static java.util.Objects.requireNonNull;

/**
 * A configured peer registry that has held claims. If its folder is absent later, it is away rather than new.
 */
public record SeenPeer(StoragePath registry)
{
    public SeenPeer
    {
        requireNonNull(registry, "registry is missing");
    }
}
