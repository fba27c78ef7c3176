package io.deltaclone.operation.schema;

import io.deltaclone.operation.clone.CloneOptions;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;

import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * @param location the target schema's, if it has to be created; in an existing one, the folder for external tables
 * @param selected which tables and views to take, by name
 * @param selection the patterns behind it, by which a repeated statement knows itself
 */
public record SchemaCloneRequest(
        String source,
        CloneCatalog targetCatalog,
        String target,
        Optional<StoragePath> location,
        Optional<Instant> timestamp,
        CloneOptions options,
        Predicate<String> selected,
        String selection,
        boolean prune) {}
