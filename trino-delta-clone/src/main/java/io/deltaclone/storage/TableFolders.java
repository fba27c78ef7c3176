package io.deltaclone.storage;

import com.google.common.collect.ImmutableSet;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_EMPTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * Where a new table may lie. A table's VACUUM and DROP take whatever is in its folder, so it shares that with nothing.
 */
public final class TableFolders
{
    private static final Logger log = Logger.get(TableFolders.class);
    private static final String LOG_FOLDER = "_delta_log";

    private TableFolders() {}

    public static void checkFree(Storage storage, StoragePath folder)
    {
        storage.checkAllowed(folder);
        checkOutsideTables(storage, folder);
        try {
            if (holdsFiles(storage, logFolder(folder))) {
                throw new TrinoException(DELTA_CLONE_LOCATION_NOT_EMPTY, "Location %s already holds a Delta table. Call system.register_table to use it, or choose an empty folder".formatted(folder));
            }
            if (holdsFiles(storage, folder) || (!folder.path().isEmpty() && storage.find(folder).isPresent())) {
                throw new TrinoException(DELTA_CLONE_LOCATION_NOT_EMPTY, "Location %s is not empty. Choose an empty folder".formatted(folder));
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't list %s: %s. Check the location and the catalog's access to it".formatted(folder, e.getMessage()), e);
        }
    }

    public static void checkOutsideTables(Storage storage, StoragePath folder)
    {
        for (StoragePath start : ImmutableSet.of(folder, resolveLinks(storage, folder))) {
            for (StoragePath above = start; !above.path().isEmpty(); above = above.parent()) {
                if (isTable(storage, above.parent())) {
                    throw new TrinoException(DELTA_CLONE_LOCATION_OVERLAP, "Location %s lies inside the table at %s, whose VACUUM would delete its files. Choose a folder outside it".formatted(folder, above.parent()));
                }
            }
        }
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
