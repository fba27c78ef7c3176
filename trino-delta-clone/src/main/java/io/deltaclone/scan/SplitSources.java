package io.deltaclone.scan;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.MoreExecutors;
import io.airlift.concurrent.MoreFutures;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.predicate.TupleDomain;
import jakarta.annotation.PreDestroy;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;

/**
 * Runs split feeds in the background, so that workers start long before a large table's file list has been read.
 */
public final class SplitSources
{
    private static final long MAX_BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final ExecutorService executor = Executors.newCachedThreadPool(daemonThreadsNamed("delta-clone-splits-%s"));

    @PreDestroy
    public void shutDown()
    {
        executor.shutdownNow();
    }

    public ConnectorSplitSource of(SplitFeed feed, long dynamicFilterWaitMillis)
    {
        return new Source(feed, dynamicFilterWaitMillis, executor);
    }

    private static final class Source
            implements ConnectorSplitSource
    {
        private final SplitFeed feed;
        private final long dynamicFilterWaitMillis;
        private final Executor executor;
        private final Queue<ConnectorSplit> ready = new ArrayDeque<>();
        private boolean exhausted;
        private volatile boolean finished;

        Source(SplitFeed feed, long dynamicFilterWaitMillis, Executor executor)
        {
            this.feed = feed;
            this.dynamicFilterWaitMillis = dynamicFilterWaitMillis;
            // One task at a time, so that closing waits for a running batch without blocking the caller
            this.executor = MoreExecutors.newSequentialExecutor(executor);
        }

        @Override
        public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter)
        {
            // Not supplyAsync, which wraps a failure and so hides its error code from Trino
            return MoreFutures.toCompletableFuture(Futures.submit(() -> nextBatch(maxSize, dynamicFilter.currentPredicate()), executor));
        }

        private List<ConnectorSplit> nextBatch(int maxSize, TupleDomain<ColumnHandle> dynamicFilter)
        {
            long start = System.nanoTime();
            while (!exhausted && ready.size() < maxSize && System.nanoTime() - start < MAX_BATCH_NANOS) {
                exhausted = !feed.advance(dynamicFilter, ready::add);
            }
            List<ConnectorSplit> batch = Stream.generate(ready::remove).limit(Math.min(maxSize, ready.size())).toList();
            finished = exhausted && ready.isEmpty();
            return batch;
        }

        @Override
        public boolean isFinished()
        {
            return finished;
        }

        @Override
        public long getRequestedDynamicFilterWaitTimeoutMillis()
        {
            return dynamicFilterWaitMillis;
        }

        @Override
        public Optional<List<Object>> getTableExecuteSplitsInfo()
        {
            return feed.tableExecuteInfo();
        }

        @Override
        public void close()
        {
            executor.execute(() -> {
                exhausted = true;
                feed.close();
            });
        }
    }
}
