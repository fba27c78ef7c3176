package io.deltaclone.storage;

import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;

import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * One kind of store, reached with one user's credentials. Each method keeps the contract of its namesake in {@link Storage}.
 */
public interface FileStore
{
    /**
     * Refuses a path that this store can't hold.
     *
     * @return the path as other engines spell it
     */
    StoragePath locate(StoragePath path);

    TrinoInputFile inputFile(StoragePath path, OptionalLong length);

    Optional<StoredFile> find(StoragePath path)
            throws IOException;

    Stream<StoredFile> list(StoragePath folder)
            throws IOException;

    /**
     * The files right in the folder whose names are not below {@code firstName}, in no order.
     */
    List<StoredFile> listChildren(StoragePath folder, String firstName)
            throws IOException;

    /**
     * All the files right in the folder, in no order, if a single short request gives them.
     */
    default Optional<List<StoredFile>> listChildrenIfFew(StoragePath folder)
            throws IOException
    {
        return Optional.empty();
    }

    StagedFile stage(StoragePath path, AggregatedMemoryContext memory)
            throws IOException;

    /**
     * Streams the bytes. A store that recognises the source as one of its own can do better.
     */
    default void copy(TrinoInputFile source, long size, StoragePath target)
            throws IOException
    {
        try (InputStream input = source.newStream(); StagedFile staged = stage(target, newSimpleAggregatedMemoryContext())) {
            checkSize(source, size, input.transferTo(staged.output()));
            staged.publish();
        }
    }

    void delete(Collection<StoragePath> files)
            throws IOException;

    void deleteFolder(StoragePath folder)
            throws IOException;

    /**
     * Only local disk does anything. Azure can have real folders too, but Trino deletes one only with all that has been put there since.
     */
    default void deleteEmptyFolders(StoragePath folder, Instant stagedBefore)
            throws IOException
    {}

    static void checkSize(TrinoInputFile source, long expected, long actual)
            throws IOException
    {
        if (actual != expected) {
            throw new WrongSizeException(source.location(), expected, actual);
        }
    }
}
