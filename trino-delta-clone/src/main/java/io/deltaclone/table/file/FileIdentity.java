package io.deltaclone.table.file;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;

import java.util.TreeMap;

/**
 * Keys by which any two tables recognise a file, wherever each keeps its copy.
 */
public final class FileIdentity
{
    private FileIdentity() {}

    /**
     * The data file, whatever has been deleted from it.
     */
    public static FileKey ofData(StoragePath root, AddFile add)
    {
        return FileKey.ofText(describeData(root.resolveUri(add.path()), add));
    }

    /**
     * The data file together with its deletion vector.
     */
    public static FileKey ofRows(StoragePath root, AddFile add)
    {
        return ofRows(root, root.resolveUri(add.path()), add);
    }

    /**
     * @param data where the data file really is
     */
    public static FileKey ofRows(StoragePath root, StoragePath data, AddFile add)
    {
        String vector = add.deletionVector()
                .map(descriptor -> descriptor.file(root).map(file -> CopyNames.vectorCopy(file) + "@" + descriptor.offset().orElse(0)).orElseGet(descriptor::uniqueId))
                .orElse("");
        return FileKey.ofText(describeData(data, add) + "\0" + vector);
    }

    // A log spells a null partition value as null, as empty, or by leaving it out.
    private static String describeData(StoragePath data, AddFile add)
    {
        return CopyNames.origin(data, add) + new TreeMap<>(Maps.filterValues(add.partitionValues(), value -> !Strings.isNullOrEmpty(value)));
    }

    /**
     * The key by which one log tells its actions apart: the path and the vector, as they are spelled there.
     */
    public static FileKey asLogged(AddFile add)
    {
        return FileKey.ofText(add.path() + "\0" + add.deletionVector().map(DeletionVector::uniqueId).orElse(""));
    }
}
