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
     * The protocol's primary key of a file action: the data file and its vector.
     */
    public static FileKey ofLogicalFile(StoragePath tableRoot, FileAction action)
    {
        return ofText(tableRoot.resolveUri(action.path()).canonical() + action.deletionVector().map(vector -> "\0" + vector.uniqueId()).orElse(""));
    }

    public static FileKey ofText(String text)
    {
        Slice hash = Murmur3Hash128.hash(utf8Slice(text));
        return new FileKey(hash.getLong(0), hash.getLong(Long.BYTES));
    }
}
