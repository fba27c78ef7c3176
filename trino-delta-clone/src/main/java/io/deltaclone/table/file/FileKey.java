package io.deltaclone.table.file;

import io.airlift.slice.Murmur3Hash128;
import io.airlift.slice.Slice;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.FileAction;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * A 128-bit stand-in for a file, the same for every spelling of its path.
 */
public record FileKey(long high, long low)
{
    public static FileKey of(StoragePath file)
    {
        return ofText(file.canonical());
    }

    /**
     * An action's data file, whatever its vector. Only keys of one table compare.
     */
    public static FileKey ofDataFile(StoragePath tableRoot, FileAction action)
    {
        return ofText(spelling(tableRoot, action.path()));
    }

    /**
     * The protocol's primary key of a file action: the data file and its vector. Without a vector it equals {@link #ofDataFile}.
     */
    public static FileKey ofLogicalFile(StoragePath tableRoot, FileAction action)
    {
        String data = spelling(tableRoot, action.path());
        return ofText(action.deletionVector().map(vector -> data + "\0" + vector.uniqueId()).orElse(data));
    }

    // A table's own files go by their relative path, which most logs hold already, so that most paths need no resolving.
    private static String spelling(StoragePath tableRoot, String path)
    {
        if (!path.startsWith("/") && !path.startsWith(".") && !path.endsWith("/")
                && path.indexOf('%') < 0 && path.indexOf(':') < 0 && !path.contains("//") && !path.contains("/.")) {
            return path;
        }
        StoragePath file = tableRoot.resolveUri(path);
        return tableRoot.relativize(file).orElseGet(file::canonical);
    }

    public static FileKey ofText(String text)
    {
        Slice hash = Murmur3Hash128.hash(utf8Slice(text));
        return new FileKey(hash.getLong(0), hash.getLong(Long.BYTES));
    }
}
