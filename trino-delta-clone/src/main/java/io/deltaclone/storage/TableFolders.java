package io.deltaclone.storage;

import com.google.common.collect.ImmutableSet;
import io.airlift.log.Logger;
import io.deltaclone.error.Failures;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_EMPTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * What lies in a folder, and whether a new table may. A table's VACUUM and DROP take whatever is in its folder, so it shares that
 * with nothing.
 */
public final class TableFolders
{
    private static final Logger log = Logger.get(TableFolders.class);
    private static final String LOG_FOLDER = "_delta_log";
    private static final String ICEBERG_FOLDER = "metadata";
    private static final String NOT_EMPTY = "is not empty. Choose an empty folder";
    // A folder of that name may as well be a whole schema's. An Iceberg table's shows a metadata file early in its listing
    private static final int ICEBERG_FILES_TO_TRY = 1000;

    private interface Look
    {
        boolean findsAnything()
                throws IOException;
    }

    private TableFolders() {}

    public static void checkFree(Storage storage, StoragePath folder)
    {
        storage.checkAllowed(folder);
        Together.at(folder).run(
                () -> checkOutsideTables(storage, folder),
                () -> checkAbsent(
                        folder,
                        () -> holdsFiles(storage, logFolder(folder)),
                        "already holds a Delta table. Call system.register_table to use it, or choose an empty folder"),
                () -> checkAbsent(folder, () -> holdsFiles(storage, folder), NOT_EMPTY),
                () -> checkAbsent(folder, () -> !folder.path().isEmpty() && storage.find(folder).isPresent(), NOT_EMPTY));
    }

    private static void checkAbsent(StoragePath folder, Look look, String complaint)
    {
        try {
            if (look.findsAnything()) {
                throw new TrinoException(DELTA_CLONE_LOCATION_NOT_EMPTY, "Location %s %s".formatted(folder, complaint));
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't list %s: %s. Check the location and the catalog's access to it".formatted(folder, e.getMessage()), e);
        }
    }

    public static void checkOutsideTables(Storage storage, StoragePath folder)
    {
        Set<StoragePath> above = new LinkedHashSet<>();
        for (StoragePath start : ImmutableSet.of(folder, resolveLinks(storage, folder))) {
            for (StoragePath below = start; !below.path().isEmpty(); below = below.parent()) {
                above.add(below.parent());
            }
        }
        Together.at(folder).forEach(above, outer -> {
            if (isAnyTable(storage, outer)) {
                throw new TrinoException(DELTA_CLONE_LOCATION_OVERLAP, ("Location %s lies inside the table at %s, whose VACUUM or "
                        + "DROP would delete its files. Choose a folder outside it").formatted(folder, outer));
            }
        });
    }

    public static StoragePath logFolder(StoragePath table)
    {
        return table.child(LOG_FOLDER);
    }

    public static boolean holdsFiles(Storage storage, StoragePath folder)
            throws IOException
    {
        try (Stream<StoredFile> files = storage.list(folder)) {
            return files.iterator().hasNext();
        }
    }

    /**
     * False also if the folder can't be listed.
     */
    public static boolean isKnownEmpty(Storage storage, StoragePath folder)
    {
        try {
            return !holdsFiles(storage, folder);
        }
        catch (IOException | UncheckedIOException | TrinoException _) {
            return false;
        }
    }

    /**
     * Delta or Iceberg. True also if the folder can't be listed.
     */
    public static boolean mayHoldTable(Storage storage, StoragePath folder)
    {
        // A catalog's purge leaves whatever no metadata names, such as the manifests of a failed commit
        return descriptionFolders(folder).stream().anyMatch(description -> {
            try (Stream<StoredFile> files = storage.list(description)) {
                return files.anyMatch(file -> description.equals(logFolder(folder)) || isIcebergMetadata(file.path()));
            }
            catch (IOException | UncheckedIOException | TrinoException _) {
                return true;
            }
        });
    }

    /**
     * Deletes the half-written files that a killed server has left on a local disk, once they are too old to be anyone's.
     */
    public static void deleteStagedFiles(Storage storage, StoragePath below)
    {
        try {
            storage.deleteEmptyFolders(below);
        }
        catch (IOException e) {
            throw Failures.ofStorage("clean up", below, e);
        }
    }

    public static boolean isTable(Storage storage, StoragePath folder)
    {
        try {
            return holdsFiles(storage, logFolder(folder));
        }
        catch (IOException | UncheckedIOException | TrinoException e) {
            // Credentials are often good for one prefix only
            log.debug(e, "Can't tell whether %s is a table", folder);
            return false;
        }
    }

    /**
     * Delta or Iceberg. False if that can't be told.
     */
    public static boolean isAnyTable(Storage storage, StoragePath folder)
    {
        Supplier<Boolean> isIceberg = Together.at(folder).start(() -> isIcebergTable(storage, folder));
        return isTable(storage, folder) || isIceberg.get();
    }

    /**
     * Whether a table's folder has any file beside its log or metadata, and beside links to other tables' files.
     */
    public static boolean holdsData(Storage storage, StoragePath table)
    {
        List<StoragePath> description = descriptionFolders(table);
        RealPaths realPaths = new RealPaths(storage);
        try (Stream<StoredFile> files = storage.list(table)) {
            return files.map(StoredFile::path)
                    .anyMatch(file -> description.stream().noneMatch(folder -> folder.contains(file)) && !realPaths.isLink(file));
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", table, e);
        }
    }

    /**
     * False for a local folder that is not there. An object store has no folders, and fails a request rather than hide one.
     */
    public static boolean isMounted(StoragePath folder)
    {
        return !folder.isLocal() || Files.isDirectory(Path.of("/", folder.path()));
    }

    private static boolean isIcebergTable(Storage storage, StoragePath folder)
    {
        try (Stream<StoredFile> files = storage.list(folder.child(ICEBERG_FOLDER))) {
            return files.limit(ICEBERG_FILES_TO_TRY).anyMatch(file -> tableDescribedBy(file.path()).equals(Optional.of(folder)));
        }
        catch (IOException | UncheckedIOException | TrinoException e) {
            log.debug(e, "Can't tell whether %s is a table", folder);
            return false;
        }
    }

    /**
     * The folders in which a Delta or an Iceberg table says what it is.
     */
    public static List<StoragePath> descriptionFolders(StoragePath table)
    {
        return List.of(logFolder(table), table.child(ICEBERG_FOLDER));
    }

    /**
     * The table's folder, if the file is part of a Delta log or is an Iceberg metadata file.
     */
    public static Optional<StoragePath> tableDescribedBy(StoragePath file)
    {
        StoragePath folder = file.parent();
        boolean iceberg = folder.name().equals(ICEBERG_FOLDER) && isIcebergMetadata(file);
        return iceberg || folder.name().equals(LOG_FOLDER) ? Optional.of(folder.parent()) : Optional.empty();
    }

    public static boolean isIcebergMetadata(StoragePath file)
    {
        return file.name().endsWith(".metadata.json") || file.name().endsWith(".metadata.json.gz");
    }

    private static StoragePath resolveLinks(Storage storage, StoragePath folder)
    {
        try {
            return storage.resolveLinks(folder);
        }
        catch (IOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't reach %s: %s. Check the location and the catalog's access to it".formatted(folder, e.getMessage()), e);
        }
    }
}
