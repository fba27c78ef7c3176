package io.deltaclone.format.delta;

import io.deltaclone.format.delta.json.LogMemory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.trino.spi.TrinoException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * Finds the data files that a checkpoint or a compaction adds more than once. The order of such a file's actions means nothing,
 * so where they disagree there is no telling which is the later, and the file is refused.
 */
final class SingleAdds
{
    // The keys then fill about a thirtieth of the heap. Any further files are compared with those, but not with one another
    private static final long MAX_REMEMBERED_FILES = LogMemory.HEAP / 700;

    private final StoragePath root;
    private final FileKeySet dataFiles = new FileKeySet();
    // For each add with a vector, the keys of both its data file and its logical file
    private final FileKeySet withVectors = new FileKeySet();

    SingleAdds(StoragePath root)
    {
        this.root = root;
    }

    boolean isFirst(AddFile add, FileKey dataFile, StoredFile source)
    {
        boolean hasRoom = dataFiles.size() + withVectors.size() < MAX_REMEMBERED_FILES;
        if (hasRoom ? dataFiles.add(dataFile) : !dataFiles.contains(dataFile)) {
            if (hasRoom && add.deletionVector().isPresent()) {
                withVectors.add(dataFile);
                withVectors.add(FileKey.ofLogicalFile(root, add));
            }
            return true;
        }
        if (withVectors.contains(FileKey.ofLogicalFile(root, add)) != add.deletionVector().isPresent()) {
            throw ambiguous(source, add, "adds %s with two different sets of deleted rows");
        }
        return false;
    }

    static TrinoException ambiguous(StoredFile source, FileAction action, String what)
    {
        return new TrinoException(DELTA_CLONE_BAD_LOG, ("Log file %s %s, and does not tell which came last. Restore the commits that it "
                + "stands for and move it out of the log, or read an earlier version").formatted(source.path(), what.formatted(action.path())));
    }
}
