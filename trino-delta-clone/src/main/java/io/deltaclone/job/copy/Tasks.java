package io.deltaclone.job.copy;

import io.deltaclone.job.progress.Operation;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.StoredFiles;
import io.trino.spi.TrinoException;

import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;

/**
 * A job's tasks, with the storages that they read and write.
 *
 * @param stream called once; the stream must be closed
 */
public record Tasks(Storage from, Storage to, SourceListing listing, Supplier<Stream<Task>> stream)
{
    /**
     * Runs them on this node.
     */
    public void run(FileWork fileWork, Operation operation)
    {
        try (Stream<Task> tasks = stream.get()) {
            fileWork.forEach(tasks.filter(task -> !task.isEmpty()), operation::checkCancelled, task -> {
                Copier copier = new Copier(from, to, task.reusableSince());
                task.transfers().forEach(transfer -> copier.run(transfer, listing).ifPresent(operation::copied));
                task.mustExist().forEach(this::checkExists);
                operation.placed(task.size());
            });
        }
    }

    private void checkExists(StoragePath file)
    {
        if (!StoredFiles.exists(to, file)) {
            throw new TrinoException(DELTA_CLONE_FILE_MISSING, ("Can't restore the rows of file %s: it has been vacuumed or deleted. "
                    + "Nothing was changed. Put the file back, or start from a deep clone or a version that does not need it")
                    .formatted(file));
        }
    }
}
