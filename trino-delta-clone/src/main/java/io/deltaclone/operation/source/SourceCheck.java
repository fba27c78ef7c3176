package io.deltaclone.operation.source;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.StoredFiles;
import io.trino.spi.TrinoException;

import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;

/**
 * Makes sure that a source version's files are still there. The log vouches for those that the latest version has too.
 */
public final class SourceCheck
{
    private SourceCheck() {}

    /**
     * @return the latest version
     */
    public static Snapshot verify(Snapshot source, FileWork fileWork, Runnable checkCancelled)
    {
        Snapshot latest = source.log().findLatest().orElseThrow(() ->
                new TrinoException(DELTA_CLONE_SOURCE_CHANGED, "The table at %s was dropped while it was being cloned. Clone another table, such as a backup of it".formatted(source.root())));
        if (!latest.tableId().equals(source.tableId())) {
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, "The table at %s was replaced by another while it was being cloned. Run the statement again".formatted(source.root()));
        }
        if (latest.version() == source.version()) {
            return latest;
        }
        FileKeySet vouchedFor = new FileKeySet();
        try (Stream<AddFile> files = latest.files(FileQuery.WITHOUT_STATS)) {
            files.forEach(add -> add.storedFiles(latest.root()).forEach(file -> vouchedFor.add(FileKey.of(file))));
        }
        try (Stream<AddFile> files = source.files(FileQuery.WITHOUT_STATS)) {
            Stream<StoragePath> doubtful = files.flatMap(add -> add.storedFiles(source.root()).stream()).filter(file -> vouchedFor.add(FileKey.of(file)));
            fileWork.forEach(doubtful, checkCancelled, file -> {
                if (!StoredFiles.exists(source.storage(), file)) {
                    throw new TrinoException(DELTA_CLONE_FILE_MISSING, "Version %s of the table at %s can't be cloned: its file %s has been vacuumed or deleted. Clone a later version"
                            .formatted(source.version(), source.root(), file));
                }
            });
        }
        return latest;
    }
}
