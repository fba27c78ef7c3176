package io.deltaclone.operation.health;

import io.deltaclone.catalog.OpenTable;
import io.deltaclone.error.Failures;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.lineage.SourceFormat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

/**
 * Says whether a table's own files are there, from one listing that is made when the first is asked for. Not thread-safe.
 */
final class OwnFolder
{
    private final Storage storage;
    private final StoragePath root;
    private final boolean knowsSizes;
    private final FileKeySet listed = new FileKeySet();
    private boolean isListed;

    OwnFolder(OpenTable table)
    {
        this.storage = table.storage();
        this.root = table.root();
        // Iceberg gives the size of a vector, and not of its file
        this.knowsSizes = table.format() == SourceFormat.DELTA;
    }

    /**
     * @param size does not count for a vector file, whose size no log gives
     */
    boolean has(StoragePath file, long size)
    {
        try {
            if (!isListed) {
                list();
            }
            // A listing enters no link
            FileKey wanted = key(file, size);
            return listed.contains(wanted) || storage.find(file).filter(found -> key(file, found.size()).equals(wanted)).isPresent();
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("list", root, e);
        }
    }

    private void list()
            throws IOException
    {
        try (Stream<StoredFile> files = storage.list(root)) {
            files.forEach(file -> listed.add(key(file.path(), file.size())));
        }
        isListed = true;
    }

    private FileKey key(StoragePath file, long size)
    {
        return knowsSizes && !file.name().endsWith(".bin") ? FileKey.ofText(file.canonical() + "\0" + size) : FileKey.of(file);
    }
}
