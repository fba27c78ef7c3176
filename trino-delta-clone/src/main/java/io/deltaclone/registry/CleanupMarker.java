package io.deltaclone.registry;

import io.deltaclone.storage.StoragePath;

import java.time.Instant;

import static java.util.Objects.requireNonNull;

/**
 * A VACUUM or DROP that is deleting files in this folder, and that may have read the registry before a new clone posted to it.
 */
public record CleanupMarker(StoragePath folder, Instant leaseUntil)
        implements Leased
{
    public CleanupMarker
    {
        requireNonNull(folder, "folder is missing");
        requireNonNull(leaseUntil, "leaseUntil is missing");
    }
}
