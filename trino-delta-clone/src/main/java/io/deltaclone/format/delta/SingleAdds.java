package io.deltaclone.format.delta;

import io.deltaclone.format.delta.json.LogMemory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.trino.spi.TrinoException;

import java.util.ArrayList;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * Finds the data files that a checkpoint or a compaction adds more than once. The order of such a file's actions means nothing,
 * so where they disagree there is no telling which is the later, and the file is refused.
 */
final class SingleAdds
        implements AutoCloseable
{
    // The first step needs no reservation
    private static final int KEYS_IN_A_STEP = 65_536;
    private static final int KILOBYTES_OF_A_STEP = KEYS_IN_A_STEP / 1024 * 40;

    private final StoragePath root;
    private final FileKeySet dataFiles = new FileKeySet();
    // For each add with a vector, the keys of both its data file and its logical file
    private final FileKeySet withVectors = new FileKeySet();
    private final List<LogMemory.Reservation> reservations = new ArrayList<>();
    // Once the heap has no room to spare, further files are compared with the remembered ones but not with one another
    private boolean hasRoom = true;
    private boolean repeats;

    SingleAdds(StoragePath root)
    {
        this.root = root;
    }

    boolean isFirst(AddFile add, FileKey dataFile, StoredFile source)
    {
        if (hasRoom && dataFiles.size() + withVectors.size() >= (reservations.size() + 1) * KEYS_IN_A_STEP) {
            hasRoom = LogMemory.reserveIfSpare(KILOBYTES_OF_A_STEP).map(reservations::add).isPresent();
        }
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
        repeats = true;
        return false;
    }

    /**
     * Whether it is certain that no data file has come twice.
     */
    boolean allDistinct()
    {
        return hasRoom && !repeats;
    }

    @Override
    public void close()
    {
        reservations.forEach(LogMemory.Reservation::close);
    }

    static TrinoException ambiguous(StoredFile source, FileAction action, String what)
    {
        return new TrinoException(DELTA_CLONE_BAD_LOG, ("Log file %s %s, and does not tell which came last. Restore the commits "
                + "that it stands for and move it out of the log, or read an earlier version")
                .formatted(source.path(), what.formatted(action.path())));
    }
}
