package io.deltaclone.job.copy;

import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.work.Runner;
import io.deltaclone.storage.Storage;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A job's tasks, with the storages that they read and write.
 *
 * @param stream called once; the stream must be closed
 */
public record Tasks(Storage from, Storage to, SourceListing listing, Supplier<Stream<Task>> stream)
{
    public void run(Runner runner, Operation operation)
    {
        try (Stream<Task> tasks = stream.get()) {
            runner.run(new Copying(from, to), tasks.filter(task -> !task.isEmpty()), this::withListing, (task, copied) -> {
                for (ByteBuffer sizes = ByteBuffer.wrap(copied); sizes.hasRemaining(); ) {
                    operation.copied(sizes.getLong());
                }
                operation.placed(task.size());
            });
        }
    }

    private Copying.Listed withListing(Task task)
    {
        return new Copying.Listed(task, task.transfers().stream().map(listing::unchangedSince).toList());
    }
}
