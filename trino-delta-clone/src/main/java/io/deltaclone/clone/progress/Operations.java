package io.deltaclone.clone.progress;

import com.google.common.collect.EvictingQueue;
import com.google.inject.Inject;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNullElse;

/**
 * The running and recent operations of this node, in memory.
 */
public final class Operations
{
    private static final int RECENT = 1000;

    private final CloneStats stats;
    private final Set<Operation> running = ConcurrentHashMap.newKeySet();
    private final Queue<Operation> recent = EvictingQueue.create(RECENT);

    @Inject
    Operations(CloneStats stats)
    {
        this.stats = stats;
    }

    public void track(ConnectorSession session, Runnable checkCancelled, String type, Object source, Object target, Consumer<Operation> work)
    {
        Operation operation = new Operation(session, type, source.toString(), target.toString(), checkCancelled, stats);
        running.add(operation);
        stats.started();
        try {
            work.accept(operation);
            operation.end(Operation.Phase.FINISHED, Optional.empty());
        }
        catch (RuntimeException e) {
            operation.end(Operation.Phase.FAILED, Optional.of(requireNonNullElse(e.getMessage(), e.toString())));
            throw e;
        }
        finally {
            stats.ended(operation.status().phase() == Operation.Phase.FAILED);
            retire(operation);
        }
    }

    private synchronized void retire(Operation operation)
    {
        running.remove(operation);
        recent.add(operation);
    }

    public synchronized List<Operation.Status> all()
    {
        return Stream.concat(recent.stream(), running.stream()).map(Operation::status).toList();
    }
}
