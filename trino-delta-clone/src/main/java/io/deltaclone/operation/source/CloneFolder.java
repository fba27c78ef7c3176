package io.deltaclone.operation.source;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;

import java.util.Optional;

/**
 * Where a source puts the files that it makes for a clone.
 *
 * @param existing the table that is there now, if any
 */
public record CloneFolder(Storage storage, StoragePath root, Optional<Snapshot> existing, Runnable checkCancelled) {}
