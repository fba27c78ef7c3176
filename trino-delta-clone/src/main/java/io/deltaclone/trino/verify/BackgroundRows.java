package io.deltaclone.trino.verify;

import io.airlift.concurrent.MoreFutures;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.trino.common.Calls;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import org.jspecify.annotations.Nullable;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

import static java.util.Objects.requireNonNull;

/**
 * The rows of work that runs off the engine's threads, within the node's limit on copies.
 */
final class BackgroundRows
        implements ConnectorPageSource
{
    private final AtomicBoolean closed;
    private final CompletableFuture<ConnectorPageSource> rows;

    private BackgroundRows(AtomicBoolean closed, CompletableFuture<ConnectorPageSource> rows)
    {
        this.closed = closed;
        this.rows = rows;
    }

    /**
     * @param work is given what throws once the query has ended
     */
    static ConnectorPageSource start(FileWork fileWork, Function<Runnable, ConnectorPageSource> work)
    {
        AtomicBoolean closed = new AtomicBoolean();
        Runnable checkCancelled = Calls.stoppingWhen(closed);
        AtomicReference<ConnectorPageSource> result = new AtomicReference<>();
        return new BackgroundRows(
                closed,
                fileWork.start(checkCancelled, () -> result.set(work.apply(checkCancelled))).thenApply(_ -> requireNonNull(result.get())));
    }

    @Override
    public CompletableFuture<?> isBlocked()
    {
        return rows.isDone() ? NOT_BLOCKED : rows.handle((_, _) -> true);
    }

    @Override
    public @Nullable SourcePage getNextSourcePage()
    {
        return rows.isDone() ? MoreFutures.getFutureValue(rows).getNextSourcePage() : null;
    }

    @Override
    public boolean isFinished()
    {
        return closed.get() || (rows.isDone() && MoreFutures.getFutureValue(rows).isFinished());
    }

    @Override
    public long getCompletedBytes()
    {
        return 0;
    }

    @Override
    public long getReadTimeNanos()
    {
        return 0;
    }

    @Override
    public void close()
    {
        closed.set(true);
    }
}
