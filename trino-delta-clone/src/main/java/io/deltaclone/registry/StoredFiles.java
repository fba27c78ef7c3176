package io.deltaclone.registry;

import io.deltaclone.log.FileKey;
import io.deltaclone.log.FileKeySet;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * One listing of a folder, kept as a key for each file.
 */
public final class StoredFiles
{
    private final FileKeySet keys = new FileKeySet();

    public StoredFiles(Storage storage, StoragePath folder)
    {
        try (Stream<StoredFile> files = storage.list(folder)) {
            files.forEach(file -> keys.add(FileKey.of(file.path())));
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't list %s: %s. Check the catalog's rights to it".formatted(folder, e.getMessage()), e);
        }
    }

    public boolean contains(StoragePath file)
    {
        return keys.contains(FileKey.of(file));
    }
}
