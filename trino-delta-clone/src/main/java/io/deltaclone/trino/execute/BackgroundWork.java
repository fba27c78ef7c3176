package io.deltaclone.trino.execute;

import io.airlift.concurrent.MoreFutures;
import io.deltaclone.trino.common.Calls;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.PreDestroy;
import org.jspecify.annotations.Nullable;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;

/**
 * Runs a split's work off the engine's threads.
 */
public final class BackgroundWork
{
    private final ExecutorService threads = Executors.newCachedThreadPool(daemonThreadsNamed("delta-clone-split-%s"));

    public interface Body
    {
        /**
         * @param checkCancelled throws once the query has ended
         * @param progress takes the number of bytes done so far
         */
        ConnectorPageSource run(Runnable checkCancelled, LongConsumer progress);
    }

    /**
     * Gives the body's rows once it has ended.
     */
    public ConnectorPageSource start(Body body)
    {
        AtomicBoolean closed = new AtomicBoolean();
        AtomicLong bytes = new AtomicLong();
        return new Running(closed, bytes, CompletableFuture.supplyAsync(() -> {
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                return body.run(Calls.stoppingWhen(closed), bytes::set);
            }
        }, threads));
    }

    @PreDestroy
    public void shutdown()
    {
        threads.shutdownNow();
    }

    private record Running(AtomicBoolean closed, AtomicLong bytes, CompletableFuture<ConnectorPageSource> rows)
            implements ConnectorPageSource
    {
        @Override
        public CompletableFuture<?> isBlocked()
        {
            return rows.isDone() ? NOT_BLOCKED : rows.handle((_, _) -> true);
        }

        @Override
        public @Nullable SourcePage getNextSourcePage()
        {
            if (!rows.isDone()) {
                return null;
            }
            ConnectorPageSource pages = MoreFutures.getFutureValue(rows);
            SourcePage page = pages.getNextSourcePage();
            if (page == null && pages.isFinished()) {
                closed.set(true);
            }
            return page;
        }

        @Override
        public boolean isFinished()
        {
            return closed.get();
        }

        @Override
        public long getCompletedBytes()
        {
            return bytes.get();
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
}
