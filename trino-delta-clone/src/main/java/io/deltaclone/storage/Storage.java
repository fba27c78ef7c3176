package io.deltaclone.storage;

import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.TrinoException;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Every store that a catalog can reach. Thread-safe. A file that is not there is a {@link FileNotFoundException};
 * a scheme that the catalog has no file system for is a {@link TrinoException} that names it.
 */
public interface Storage
{
    String catalog();

    /**
     * Turns a location from a user, a catalog property or a metastore into a path that means the same to every engine.
     */
    StoragePath locate(String location);

    /**
     * Refuses a table folder, or a file named in a log, that lies outside {@code delta.clone.allowed-locations},
     * also by way of a link. Costs nothing when that property is not set.
     */
    void checkAllowed(StoragePath path);

    TrinoInputFile inputFile(StoragePath path);

    /**
     * Saves the request for the length.
     */
    TrinoInputFile inputFile(StoragePath path, long length);

    /**
     * Follows links. Empty for a folder.
     */
    Optional<StoredFile> find(StoragePath path)
            throws IOException;

    /**
     * Every file below the folder, lazily and in no order; none if the folder is missing. A link is listed as a file and
     * never entered. The stream must be closed, and reports failures as {@link UncheckedIOException}.
     */
    Stream<StoredFile> list(StoragePath folder)
            throws IOException;

    /**
     * Starts a file that nobody sees under its name until it is published. Missing folders are made.
     */
    StagedFile stage(StoragePath path, AggregatedMemoryContext memory)
            throws IOException;

    /**
     * Copies a file, on the server where that is possible. The target appears whole or not at all, and replaces any file of its name.
     *
     * @param sourceStorage reaches the source, which may belong to another catalog
     * @param size what the source must measure; any other size fails the copy
     */
    void copy(Storage sourceStorage, StoragePath source, long size, StoragePath target)
            throws IOException;

    /**
     * Does what {@link #copy} does in a single request, for a source that is known to have had this size at the given time.
     *
     * @return false if nothing was copied, since the source has changed or the stores can't do this
     */
    boolean tryCopyUnchanged(Storage sourceStorage, StoragePath source, long size, Instant since, StoragePath target)
            throws IOException;

    /**
     * Whether {@link #copy} asks the store to copy by itself. The copy then has only the {@linkplain #storeChecksum store's checksum}.
     */
    boolean copiesOnServer(Storage sourceStorage, StoragePath source, StoragePath target);

    /**
     * Empty if the store keeps none that can be computed from the file's bytes.
     */
    Optional<StoreChecksum> storeChecksum(StoragePath path)
            throws IOException;

    /**
     * Local disk only. Links to the file that {@code source} finally names, and atomically replaces any file at {@code target}.
     */
    void link(LinkKind kind, StoragePath source, StoragePath target)
            throws IOException;

    /**
     * The path with every symbolic link in it resolved, as far as it exists. On Azure that is its {@code abfs} spelling, and on
     * other object stores the path itself.
     */
    StoragePath resolveLinks(StoragePath path)
            throws IOException;

    /**
     * Missing files are ignored. A link is deleted, never what it points to.
     */
    void delete(Collection<StoragePath> files)
            throws IOException;

    /**
     * Deletes the folder and all below it without following links.
     */
    void deleteFolder(StoragePath folder)
            throws IOException;

    /**
     * Removes the folder and those below it as far as they hold no file. Does nothing on a store without folders. A file that has lain
     * staged for a day goes too: no listing shows what a crashed writer has left, so nothing else would ever delete it.
     */
    default void deleteEmptyFolders(StoragePath folder)
            throws IOException
    {
        deleteEmptyFolders(folder, Instant.now().minus(Duration.ofDays(1)));
    }

    /**
     * The same, but deletes every staged file that was last written before the given time, even if its writer is still running.
     */
    void deleteEmptyFolders(StoragePath folder, Instant stagedBefore)
            throws IOException;

    LogStore logStore(StoragePath tableRoot);
}
