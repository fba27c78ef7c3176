package io.deltaclone.operation.clone;

import io.airlift.log.Logger;
import io.deltaclone.protect.Cleanup;
import io.deltaclone.protect.CloneNeeds;
import io.deltaclone.protect.DroppedTable;
import io.deltaclone.protect.KeptFiles;
import io.deltaclone.protect.Registries;
import io.deltaclone.protect.Registry;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.TrinoException;
import io.trino.spi.security.ConnectorIdentity;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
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
            throws IOException
    {
        Storage storage = registry.storage();
        boolean unneeded = needs.filter(CloneNeeds::isEmpty).isPresent();
        // What lies behind a link is not ours to delete, and clones may be reading through the link itself
        if (new RealPaths(storage).isLink(table.location())) {
            storage.delete(unneeded ? List.of(table.location()) : List.of());
            return;
        }
        if (unneeded && deleteAtOnce(storage, cleanup, table)) {
            return;
        }
        // The log is listed too until it is gone, so that maintain_clones can finish from any point
        try (Stream<StoredFile> files = storage.list(table.location())) {
            registry.keptFiles(table.location()).write(files.map(StoredFile::path).iterator());
        }
        registry.dropped().put(Registry.keyOf(table.location()), table);
        deleteLog(registry, table);
        if (needs.isPresent()) {
            free(registry, cleanup, table, needs.get());
        }
    }

    private static boolean deleteAtOnce(Storage storage, Cleanup cleanup, DroppedTable table)
    {
        try {
            // The log goes first, so that a half-deleted folder is never taken for a table
            storage.deleteFolder(TableFolders.logFolder(table.location()));
            cleanup.checkHeld();
            storage.deleteFolder(table.location());
            return true;
        }
        catch (IOException | UncheckedIOException e) {
            log.warn(e, "Could not delete %s at once", table.location());
            return false;
        }
    }

    private static void deleteLog(Registry registry, DroppedTable table)
            throws IOException
    {
        StoragePath logFolder = TableFolders.logFolder(table.location());
        registry.storage().deleteFolder(logFolder);
        KeptFiles kept = registry.keptFiles(table.location());
        try (Stream<StoragePath> files = kept.read()) {
            kept.write(files.filter(file -> !logFolder.contains(file)).iterator());
        }
    }

    // True of a log that the DROP failed to delete, as long as nobody has written to it since.
    private static boolean isLeftoverLog(Registry registry, DroppedTable table)
            throws IOException
    {
        StoragePath logFolder = TableFolders.logFolder(table.location());
        Set<StoragePath> recorded;
        try (Stream<StoragePath> files = registry.keptFiles(table.location()).read()) {
            recorded = files.filter(logFolder::contains).collect(toImmutableSet());
        }
        if (recorded.isEmpty()) {
            return false;
        }
        try (Stream<StoredFile> files = registry.storage().list(logFolder)) {
            return files.allMatch(file -> recorded.contains(file.path()) && !file.lastModified().isAfter(table.droppedAt()));
        }
    }

    /**
     * Deletes those of the files recorded at the drop that no clone needs any more.
     */
    void freeUnneeded(ConnectorIdentity user, DroppedTable table)
    {
        Registry registry = registries.own(user);
        try (Cleanup cleanup = registries.beginCleanup(user, table.location())) {
            // Someone may have put a link to other files of the same names there, or a table again
            if (new RealPaths(registry.storage()).isLink(table.location())) {
                return;
            }
            if (isLeftoverLog(registry, table)) {
                // A clone that is being made from this folder needs the log to say what it needs
                CloneNeeds needs = cleanup.needsOfClones();
                // That can take long. register_table removes the entry and then waits for our marker
                if (registry.dropped().find(Registry.keyOf(table.location())).isPresent() && isLeftoverLog(registry, table)) {
                    cleanup.checkHeld();
                    deleteLog(registry, table);
                    free(registry, cleanup, table, needs);
                }
            }
            else if (registry.log(table.location()).findLatest().isEmpty()) {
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
