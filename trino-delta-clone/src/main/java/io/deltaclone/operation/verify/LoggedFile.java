package io.deltaclone.operation.verify;

import io.deltaclone.format.delta.vector.VectorCheck;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.file.Checksums;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileStamp;

import java.util.Optional;

/**
 * What a table's log says of one data file, or of one file of deletion vectors. It can be sent to a worker.
 *
 * @param size of a vector file only the least
 * @param vector present for a vector file: the last of the table's vectors in it
 */
public record LoggedFile(
        StoragePath path,
        long size,
        long modificationTime,
        Optional<FileStamp> stamp,
        Optional<Integer> checksum,
        Optional<DeletionVector> vector)
{
    static LoggedFile ofData(StoragePath root, AddFile add)
    {
        return new LoggedFile(
                root.resolveUri(add.path()), add.size(), add.modificationTime(), FileStamp.of(add), Checksums.logged(add), Optional.empty());
    }

    /**
     * Empty if the add has no vector, or an inline one.
     */
    static Optional<LoggedFile> ofVector(StoragePath root, AddFile add)
    {
        return add.deletionVector().flatMap(vector -> vector.file(root)
                .map(file -> new LoggedFile(file, VectorCheck.end(vector), 0, Optional.empty(), Optional.empty(), Optional.of(vector))));
    }

    /**
     * What every copy of it is called, in whichever table.
     */
    String copyName()
    {
        return vector.isPresent() ? DeletionVector.fileName(CopyNames.vectorCopy(path)) : CopyNames.copy(path, size, stamp);
    }
}
