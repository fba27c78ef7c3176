package io.deltaclone.protect;

import io.deltaclone.storage.StoragePath;

import java.time.Instant;

import static java.util.Objects.requireNonNull;

/**
 * A VACUUM, DROP or rename that is running in this folder, and that may have read the registry before a new clone posted to it.
 *
 * @param changesName whether it drops or renames the table; such statements take turns
 */
public record CleanupMarker(StoragePath folder, boolean changesName, Instant leaseUntil)
        implements Leased
{
    public CleanupMarker
    {
        requireNonNull(folder, "folder is missing");
        requireNonNull(leaseUntil, "leaseUntil is missing");
    }
}
