package io.deltaclone.table.action;

import io.deltaclone.storage.StoragePath;

import java.util.List;
import java.util.Optional;

/**
 * Adds or removes a logical file: a data file together with its deletion vector.
 */
public sealed interface FileAction
        extends Action
        permits AddFile, RemoveFile
{
    /**
     * Percent-encoded, relative to the table or absolute, exactly as logged.
     */
    String path();

    Optional<DeletionVector> deletionVector();

    boolean dataChange();

    /**
     * The data file, and then the vector's file if there is one.
     */
    default List<StoragePath> storedFiles(StoragePath tableRoot)
    {
        StoragePath data = tableRoot.resolveUri(path());
        return deletionVector().flatMap(vector -> vector.file(tableRoot)).map(vector -> List.of(data, vector)).orElseGet(() -> List.of(data));
    }
}
