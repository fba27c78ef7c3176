package io.deltaclone.clone;

import io.airlift.log.Logger;
import io.deltaclone.catalog.TableFolders;
import io.deltaclone.registry.Cleanup;
import io.deltaclone.registry.CloneNeeds;
import io.deltaclone.registry.DroppedTable;
import io.deltaclone.registry.KeptFiles;
import io.deltaclone.registry.RealPaths;
import io.deltaclone.registry.Registries;
import io.deltaclone.registry.Registry;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.spi.TrinoException;
import io.trino.spi.security.ConnectorIdentity;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Deletes a dropped table's files, each as soon as no clone needs it.
 */
final class DroppedFiles
{
    private static final Logger log = Logger.get(DroppedFiles.class);

    private final Registries registries;

    DroppedFiles(Registries registries)
    {
        this.registries = registries;
    }

    /**
     * Empty if a registry or a clone can't be read: then any file may be needed.
     */
    Optional<CloneNeeds> needsIfKnown(Cleanup cleanup)
    {
        try {
            return Optional.of(cleanup.needsOfClones());
        }
        catch (TrinoException e) {
            log.warn(e, "Keeping all files of a dropped table");
            return Optional.empty();
        }
    }

    /**
     * For a table whose catalog entry has just gone.
     */
    void dispose(Registry registry, Cleanup cleanup, DroppedTable table, Optional<CloneNeeds> needs)
    {
        Storage storage = registry.storage();
        StoragePath logFolder = TableFolders.logFolder(table.location());
        try {
            boolean unneeded = needs.filter(CloneNeeds::isEmpty).isPresent();
            // What lies behind a link is not ours to delete, and clones may be reading through the link itself
            if (new RealPaths(storage).isLink(table.location())) {
                storage.delete(unneeded ? List.of(table.location()) : List.of());
                return;
            }
            if (unneeded) {
                // The log goes first, so that a half-deleted folder is never taken for a table
                storage.deleteFolder(logFolder);
                cleanup.checkHeld();
                storage.deleteFolder(table.location());
                return;
            }
            try (Stream<StoredFile> files = storage.list(table.location())) {
                registry.keptFiles(table.location()).write(files.map(StoredFile::path).filter(file -> !logFolder.contains(file)).iterator());
            }
            registry.dropped().put(Registry.keyOf(table.location()), table);
            storage.deleteFolder(logFolder);
            if (needs.isPresent()) {
                free(registry, cleanup, table, needs.get());
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "%s was dropped, but some of its files remain in %s: %s. Call maintain_clones, and delete what it leaves if no clone needs it"
                    .formatted(table.name(), table.location(), e.getMessage()), e);
        }
    }

    /**
     * Deletes those of the files recorded at the drop that no clone needs any more.
     */
    void freeUnneeded(ConnectorIdentity user, DroppedTable table)
    {
        Registry registry = registries.own(user);
        try (Cleanup cleanup = registries.beginCleanup(user, table.location())) {
            // Someone may have put a table there again, or a link to other files of the same names
            if (registry.log(table.location()).findLatest().isEmpty() && !new RealPaths(registry.storage()).isLink(table.location())) {
                free(registry, cleanup, table, cleanup.needsOfClones());
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't delete files in %s: %s. Check the storage and call maintain_clones again".formatted(table.location(), e.getMessage()), e);
        }
    }

    private static void free(Registry registry, Cleanup cleanup, DroppedTable table, CloneNeeds needs)
            throws IOException
    {
        KeptFiles kept = registry.keptFiles(table.location());
        RealPaths realPaths = new RealPaths(registry.storage());
        StoragePath realRoot = realPaths.of(table.location());
        try (Stream<StoragePath> files = kept.read()) {
            // A folder on the way may have become a link since the drop
            cleanup.delete(files.filter(file -> !needs.contains(file) && realRoot.contains(realPaths.of(file.parent()))).iterator());
        }
        long left;
        try (Stream<StoragePath> files = kept.read()) {
            left = kept.write(files.filter(needs::contains).iterator());
        }
        registry.storage().deleteEmptyFolders(table.location());
        if (left == 0) {
            kept.delete();
            registry.dropped().delete(Registry.keyOf(table.location()));
        }
    }
}
