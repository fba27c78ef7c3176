package io.deltaclone.table.file;

import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.AddFile;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;

import static java.lang.Math.floorMod;

/**
 * The size and time of a data file that its writer may overwrite under the same name, as Hive does. Only with them is it the same file.
 */
public record FileStamp(long size, long modificationTime)
{
    private static final String TAG = "clone.rewritable";

    /**
     * The tags that mark an add as having a stamp.
     */
    public static final Map<String, @Nullable String> TAGS = Map.of(TAG, "true");

    public static Optional<FileStamp> of(AddFile add)
    {
        return add.tags().containsKey(TAG) ? Optional.of(new FileStamp(add.size(), add.modificationTime())) : Optional.empty();
    }

    /**
     * A copy has its original's stamp in the log but a time of its own, and is never overwritten.
     */
    public static boolean appliesTo(StoragePath file)
    {
        return !CopyNames.isCopy(file) || CopyNames.isSymbolicLink(file);
    }

    private boolean matches(StoredFile file)
    {
        // Object stores list milliseconds, but give whole seconds when asked for one file
        long time = file.lastModified().toEpochMilli();
        // Earlier releases logged the time of an object's metadata on GCS, which is never before that of its content
        if (file.path().canonicalScheme().equals("gs")) {
            return file.size() == size && time <= modificationTime;
        }
        return file.size() == size && (time == modificationTime || time == modificationTime - floorMod(modificationTime, 1000));
    }

    /**
     * False for a file that is missing.
     */
    public boolean wasOverwritten(Storage storage, StoragePath file)
            throws IOException
    {
        // A link may lead to a copy
        return appliesTo(CopyNames.isSymbolicLink(file) ? storage.resolveLinks(file) : file)
                && storage.find(file).filter(found -> !matches(found)).isPresent();
    }
}
