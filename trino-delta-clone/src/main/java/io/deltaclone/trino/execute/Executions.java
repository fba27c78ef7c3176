package io.deltaclone.trino.execute;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.SettableFuture;
import com.google.inject.Inject;
import io.airlift.concurrent.MoreFutures;
import io.deltaclone.error.Failures;
import io.deltaclone.job.cluster.Dispatch;
import io.deltaclone.job.cluster.Workers;
import io.deltaclone.table.filter.PartitionFilter;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.QueryEndListener;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.DynamicFilterSnapshot;
import jakarta.annotation.PreDestroy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.Objects.requireNonNull;

/**
 * The {@link JobProcedure} statements of this coordinator's queries.
 */
public final class Executions
        implements QueryEndListener
{
    private final Workers workers;
    private final Calls calls;
    private final ExecutorService threads = Executors.newCachedThreadPool(daemonThreadsNamed("delta-clone-execute-%s"));
    private final Map<String, Execution> byQuery = new ConcurrentHashMap<>();

    @Inject
    Executions(Workers workers, Calls calls)
    {
        this.workers = workers;
        this.calls = calls;
    }

    void add(ConnectorSession session, JobProcedure.Statement statement)
    {
        calls.involve(session, statement.written().name());
        byQuery.put(session.getQueryId(), new Execution(session, statement));
    }

    Execution of(ConnectorSession session)
    {
        Execution execution = byQuery.get(session.getQueryId());
        Failures.checkNotKilled(execution == null);
        return requireNonNull(execution);
    }

    @Override
    public void queryEnded(ConnectorSession session)
    {
        Optional.ofNullable(byQuery.remove(session.getQueryId())).ifPresent(execution -> execution.dispatch.kill());
    }

    @PreDestroy
    public void shutdown()
    {
        threads.shutdownNow();
    }

    final class Execution
    {
        private final ConnectorSession session;
        private final JobProcedure.Statement statement;
        private final Dispatch dispatch = new Dispatch();
        private final SettableFuture<Map<String, Long>> result = SettableFuture.create();
        private final AtomicBoolean started = new AtomicBoolean();

        private Execution(ConnectorSession session, JobProcedure.Statement statement)
        {
            this.session = session;
            this.statement = statement;
        }

        /**
         * Under {@code retry_policy=QUERY} this is called for each try, and all tries serve the one run of the statement.
         */
        ConnectorSplitSource start(Optional<PartitionFilter> where)
        {
            if (started.getAndSet(true)) {
                dispatch.rewind();
            }
            else {
                result.addListener(dispatch::close, directExecutor());
                threads.execute(() -> run(where));
            }
            return new Splits();
        }

        Map<String, Long> finish()
        {
            dispatch.endScan();
            return MoreFutures.getFutureValue(result);
        }

        private void run(Optional<PartitionFilter> where)
        {
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                result.set(runEnrolled(where));
            }
            catch (Throwable e) {
                result.setException(e);
            }
        }

        private Map<String, Long> runEnrolled(Optional<PartitionFilter> where)
        {
            try (Workers.Enrolment _ = workers.enrol(session, statement.written(), dispatch)) {
                try {
                    return statement.body().run(where);
                }
                catch (RuntimeException e) {
                    if (dispatch.hasOpenSplits()) {
                        // The query must fail with this error, before a split finds the statement gone and fails it with another
                        result.setException(e);
                        dispatch.awaitEnd();
                    }
                    throw e;
                }
            }
        }

        private final class Splits
                implements ConnectorSplitSource
        {
            private boolean closed;
            private volatile boolean finished;

            @Override
            public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot dynamicFilter)
            {
                return MoreFutures.toCompletableFuture(Futures.submit(() -> nextBatch(maxSize), threads));
            }

            // Closing waits for this, so that a try which has been given up takes nothing that is meant for the next.
            private synchronized List<ConnectorSplit> nextBatch(int maxSize)
            {
                List<ConnectorSplit> batch = closed ? List.of() : dispatch.take(maxSize);
                boolean isLast = closed || dispatch.isDismissed();
                if (result.isDone()) {
                    // A failure ends the query at once, and with it the splits that are still running
                    MoreFutures.getFutureValue(result);
                }
                finished = isLast;
                return batch;
            }

            @Override
            public boolean isFinished()
            {
                return finished;
            }

            @Override
            public Optional<List<Object>> getTableExecuteSplitsInfo()
            {
                return Optional.of(List.of());
            }

            @Override
            public synchronized void close()
            {
                closed = true;
            }
        }
    }
}
