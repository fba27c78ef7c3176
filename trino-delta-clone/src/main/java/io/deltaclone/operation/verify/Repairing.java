package io.deltaclone.operation.verify;

import io.airlift.json.JsonCodec;
import io.deltaclone.job.work.Routine;
import io.deltaclone.job.work.Site;

import java.util.function.Consumer;

/**
 * Repairs batches of files. A task's one result is its {@link Repairs}.
 */
public record Repairing(Level level)
        implements Routine<Batch>
{
    static final JsonCodec<Repairs> RESULT = JsonCodec.jsonCodec(Repairs.class);

    @Override
    public Class<Batch> taskType()
    {
        return Batch.class;
    }

    @Override
    public boolean computes()
    {
        return false;
    }

    @Override
    public long bytes(Batch batch)
    {
        return batch.files().stream().mapToLong(LoggedFile::size).sum();
    }

    @Override
    public int files(Batch batch)
    {
        return batch.files().size();
    }

    @Override
    public void run(Site site, Batch batch, Consumer<byte[]> results)
    {
        results.accept(RESULT.toJsonBytes(site.service(Inspector.class).repair(site.session(), batch, level, site.checkCancelled())));
    }
}
