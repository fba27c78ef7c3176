package io.deltaclone.operation.verify;

import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file or folder, with the storage that reaches it.
 */
record Place(Storage storage, StoragePath path)
{
    Place child(String name)
    {
        return new Place(storage, path.child(name));
    }

    /**
     * Also by way of a link of either kind, or under another of Azure's spellings.
     */
    boolean isSameFile(StoragePath other)
    {
        try {
            return path.spellings().contains(other.spellings().getFirst())
                    || (path.isLocal() && other.isLocal() && Files.isSameFile(Path.of(path.path()), Path.of(other.path())));
        }
        catch (IOException _) {
            return false;
        }
    }
}
