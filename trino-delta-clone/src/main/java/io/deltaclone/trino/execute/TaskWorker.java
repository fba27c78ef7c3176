package io.deltaclone.trino.execute;

import com.google.inject.Inject;
import io.airlift.concurrent.MoreFutures;
import io.deltaclone.job.cluster.FillerSplit;
import io.deltaclone.job.cluster.SplitRunner;
import io.deltaclone.job.cluster.TaskSplit;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.read.SplitWorker;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.PreDestroy;
import org.jspecify.annotations.Nullable;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;

/**
 * Runs a job's splits off the engine's threads, within the node's limit on copies.
 */
final class TaskWorker
        implements SplitWorker
{
    private final SplitRunner runner;
    private final ExecutorService threads = Executors.newCachedThreadPool(daemonThreadsNamed("delta-clone-split-%s"));

    @Inject
    TaskWorker(SplitRunner runner)
    {
        this.runner = runner;
    }

    @Override
    public boolean handles(ConnectorSplit split)
    {
        return split instanceof TaskSplit || split instanceof FillerSplit;
    }

    @Override
    public ConnectorPageSource pages(ConnectorSession session, ConnectorSplit split)
    {
        if (!(split instanceof TaskSplit tasks)) {
            return new EmptyPageSource();
        }
        AtomicBoolean closed = new AtomicBoolean();
        AtomicLong bytes = new AtomicLong();
        return new Running(closed, bytes, CompletableFuture.runAsync(() -> {
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                runner.run(session, tasks, Calls.stoppingWhen(closed), bytes::set);
            }
        }, threads));
    }

    @PreDestroy
    public void shutdown()
    {
        threads.shutdownNow();
    }

    private record Running(AtomicBoolean closed, AtomicLong bytes, CompletableFuture<?> work)
            implements ConnectorPageSource
    {
        @Override
        public CompletableFuture<?> isBlocked()
        {
            return work.isDone() ? NOT_BLOCKED : work.exceptionally(_ -> null);
        }

        @Override
        public @Nullable SourcePage getNextSourcePage()
        {
            if (work.isDone()) {
                MoreFutures.getFutureValue(work);
                closed.set(true);
            }
            return null;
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
