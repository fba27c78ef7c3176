package io.deltaclone.protect.entry;

import io.deltaclone.storage.StoragePath;

import java.time.Instant;

import static java.util.Objects.requireNonNull;

/**
 * A statement that may delete something in this folder, and that may have read the registry before a new job posted to it.
 *
 * @param changesName whether it drops or renames the table; such statements take turns
 * @param readsClaims false for a release that knows only the registry's first format
 */
public record CleanupMarker(StoragePath folder, boolean changesName, boolean readsClaims, Instant leaseUntil)
        implements Leased
{
    public CleanupMarker
    {
        requireNonNull(folder, "folder is missing");
        requireNonNull(leaseUntil, "leaseUntil is missing");
    }
}
