package io.deltaclone.protect.entry;

import io.deltaclone.storage.StoragePath;

import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * Sends a folder's cleanups on to another catalog's registry, where there may be more claims on it.
 *
 * @param registryWasMarked whether that registry is known to hold a file, so that an empty one must be out of reach
 */
public record Referral(StoragePath lender, String catalog, StoragePath registry, boolean registryWasMarked)
{
    public Referral
    {
        Stream.of(lender, catalog, registry).forEach(field -> requireNonNull(field, "a field is missing"));
    }
}
