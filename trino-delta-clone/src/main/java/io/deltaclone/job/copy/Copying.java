package io.deltaclone.job.copy;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.deltaclone.job.work.Routine;
import io.deltaclone.job.work.Site;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.StoredFiles;
import io.trino.spi.TrinoException;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;

/**
 * Puts files in place. A task's one result is the sizes of the files that it had to copy.
 */
public record Copying(Storage from, Storage to)
        implements Routine<Copying.Listed>
{
    /**
     * @param unchangedSince for each transfer, what a {@link SourceListing} says of its source
     */
    public record Listed(Task task, List<Optional<Instant>> unchangedSince) {}

    @Override
    public Class<Listed> taskType()
    {
        return Listed.class;
    }

    @Override
    public boolean computes()
    {
        return false;
    }

    @Override
    public long bytes(Listed listed)
    {
        return listed.task().size();
    }

    @Override
    public void run(Site site, Listed listed, Consumer<byte[]> results)
    {
        Task task = listed.task();
        Copier copier = new Copier(from, to, task.reusableSince());
        ByteArrayDataOutput copied = ByteStreams.newDataOutput();
        for (int index = 0; index < task.transfers().size(); index++) {
            copier.run(task.transfers().get(index), listed.unchangedSince().get(index)).ifPresent(copied::writeLong);
        }
        task.mustExist().forEach(this::checkExists);
        results.accept(copied.toByteArray());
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
