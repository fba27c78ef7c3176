package io.deltaclone.table.file;

import io.deltaclone.error.Failures;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

/**
 * One listing of a folder, kept as a key for each file.
 */
public final class StoredFiles
{
    private final Storage storage;
    private final FileKeySet keys = new FileKeySet();
    private final FileKeySet stamped = new FileKeySet();

    private StoredFiles(Storage storage)
    {
        this.storage = storage;
    }

    public static StoredFiles list(Storage storage, StoragePath folder)
    {
        return list(storage, folder, false);
    }

    /**
     * @param withStamps saves {@link #wasOverwritten} a request for each unchanged file, at the cost of a second key
     */
    public static StoredFiles list(Storage storage, StoragePath folder, boolean withStamps)
    {
        StoredFiles listed = new StoredFiles(storage);
        try (Stream<StoredFile> files = storage.list(folder)) {
            files.forEach(file -> {
                listed.keys.add(FileKey.of(file.path()));
                if (withStamps) {
                    listed.stamped.add(key(file.path(), new FileStamp(file.size(), file.lastModified().toEpochMilli())));
                }
            });
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", folder, e);
        }
        return listed;
    }

    /**
     * How many it keeps on the heap.
     */
    public int keys()
    {
        return keys.size() + stamped.size();
    }

    public boolean contains(StoragePath file)
    {
        return keys.contains(FileKey.of(file));
    }

    public boolean wasOverwritten(StoragePath file, FileStamp stamp)
    {
        try {
            return contains(file) && !stamped.contains(key(file, stamp)) && stamp.wasOverwritten(storage, file);
        }
        catch (IOException e) {
            throw Failures.ofStorage("reach", file, e);
        }
    }

    private static FileKey key(StoragePath file, FileStamp stamp)
    {
        return FileKey.ofText(file.canonical() + "\0" + stamp.size() + "\0" + stamp.modificationTime());
    }

    /**
     * For a single file, without a listing.
     */
    public static boolean exists(Storage storage, StoragePath file)
    {
        storage.checkAllowed(file);
        try {
            return storage.find(file).isPresent();
        }
        catch (IOException e) {
            throw Failures.ofStorage("reach", file, e);
        }
    }
}
