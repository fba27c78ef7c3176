package io.deltaclone.job.progress;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.trino.spi.connector.ConnectorSession;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The running and recent operations of this node, in memory.
 */
public final class Operations
{
    private static final int RECENT = 1000;

    private final CloneStats stats;
    private final Set<Operation> running = new LinkedHashSet<>();
    private final Queue<Operation> recent = EvictingQueue.create(RECENT);

    @Inject
    Operations(CloneStats stats)
    {
        this.stats = stats;
    }

    public void track(ConnectorSession session, Runnable checkCancelled, String type, Object source, Object target, Consumer<Operation> work)
    {
        Operation operation = start(session, checkCancelled, type, source, target);
        complete(operation, () -> {
            work.accept(operation);
            return operation;
        });
    }

    /**
     * For the checks of a statement whose tables each get a row of their own later. It has one only if it fails.
     */
    public <T> T listingFailure(ConnectorSession session, String type, Object source, Object target, Supplier<T> checks)
    {
        try {
            return checks.get();
        }
        catch (RuntimeException e) {
            synchronized (this) {
                Operation operation = start(session, () -> {}, type, source, target);
                operation.markAsOfSchema();
                fail(operation, Failures.describe(e));
            }
            throw e;
        }
    }

    /**
     * The caller must end it, by {@link #complete} or {@link #fail}.
     */
    public synchronized Operation start(ConnectorSession session, Runnable checkCancelled, String type, Object source, Object target)
    {
        Operation operation = new Operation(session, type, source.toString(), target.toString(), checkCancelled, stats);
        running.add(operation);
        stats.started();
        return operation;
    }

    /**
     * For work that {@code system.clone_operations} does not show.
     */
    public Operation unlisted(ConnectorSession session)
    {
        return new Operation(session, "", "", "", () -> {}, stats);
    }

    public <T> T complete(Operation operation, Supplier<T> work)
    {
        try {
            T result = work.get();
            end(operation, Operation.Phase.FINISHED, Optional.empty());
            return result;
        }
        catch (RuntimeException | Error e) {
            fail(operation, Failures.describe(e));
            throw e;
        }
    }

    /**
     * Does nothing to an operation that has ended.
     */
    public void fail(Operation operation, String message)
    {
        end(operation, Operation.Phase.FAILED, Optional.of(message));
    }

    private synchronized void end(Operation operation, Operation.Phase outcome, Optional<String> message)
    {
        if (running.remove(operation)) {
            operation.end(outcome, message);
            recent.add(operation);
            stats.ended(outcome == Operation.Phase.FAILED);
        }
    }

    /**
     * Of the query's last operation, which must just have ended on this node.
     */
    public synchronized Map<String, Long> metricsOf(String queryId)
    {
        return Streams.findLast(recent.stream().filter(operation -> operation.status().queryId().equals(queryId)))
                .map(Operation::metrics)
                .orElse(Map.of());
    }

    public synchronized List<Operation.Status> all()
    {
        return Stream.concat(recent.stream(), running.stream()).map(Operation::status).toList();
    }
}
