package io.deltaclone.job.progress;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.deltaclone.error.Failures;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorSession;
import org.jspecify.annotations.Nullable;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * This node's running and recent operations, and the way to those that the registry has.
 */
public final class Operations
{
    private static final Logger log = Logger.get(Operations.class);
    private static final int RECENT = 1000;

    private final CloneStats stats;
    private final StoredHistory history;
    private final HistoryWriter writer;
    private final Tracer tracer;
    private final String node;
    private final Set<Operation> running = new LinkedHashSet<>();
    private final Queue<Operation> recent = EvictingQueue.create(RECENT);

    @Inject
    Operations(CloneStats stats, StoredHistory history, HistoryWriter writer, ConnectorContext context)
    {
        this.stats = stats;
        this.history = history;
        this.writer = writer;
        this.tracer = context.getTracer();
        this.node = context.getCurrentNode().getNodeIdentifier();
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
            fail(startOnMany(session, () -> {}, type, source, target), Failures.describe(e));
            throw e;
        }
    }

    /**
     * The caller must end it, by {@link #complete} or {@link #fail}.
     */
    public Operation start(ConnectorSession session, Runnable checkCancelled, String type, Object source, Object target)
    {
        return enlist(session, create(session, checkCancelled, type, source, target));
    }

    /**
     * As {@link #start}, where source and target are schemas or a catalog.
     */
    public Operation startOnMany(ConnectorSession session, Runnable checkCancelled, String type, Object source, Object target)
    {
        Operation operation = create(session, checkCancelled, type, source, target);
        operation.markAsOfSchema();
        return enlist(session, operation);
    }

    private Operation create(ConnectorSession session, Runnable checkCancelled, String type, Object source, Object target)
    {
        Span span = tracer.spanBuilder("delta-clone." + type).startSpan();
        return new Operation(session, type, source.toString(), target.toString(), checkCancelled, stats, node, span);
    }

    private synchronized Operation enlist(ConnectorSession session, Operation operation)
    {
        running.add(operation);
        writer.add(session, operation);
        stats.started();
        return operation;
    }

    /**
     * For work that {@code system.clone_operations} does not show.
     */
    public Operation unlisted(ConnectorSession session)
    {
        return new Operation(session, "", "", "", () -> {}, stats, node, Span.getInvalid());
    }

    public <T> T complete(Operation operation, Supplier<T> work)
    {
        try (Scope _ = operation.span().makeCurrent()) {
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

    /**
     * Those of all nodes that share the registry. If it can't be read in full, a failed one of the reader's own says so.
     *
     * @param since those that have begun before may be left out
     */
    public Stream<Operation.Status> all(ConnectorSession reader, Instant since)
    {
        if (!history.isEnabled()) {
            return inMemory().stream();
        }
        // Taken before the registry is read, so that one which is written and forgotten meanwhile is not missed
        Map<String, Operation.Status> own = new LinkedHashMap<>();
        Stream.concat(writer.unwritten().stream().map(Operation::status), inMemory().stream())
                .forEach(status -> own.put(status.id(), status));
        AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
        Stream<Operation.Status> stored = history.read(reader.getIdentity(), since, failure::set)
                .filter(status -> !own.containsKey(status.id()));
        Stream<Operation.Status> warning = Stream.of(failure).flatMap(last -> Stream.ofNullable(last.get()))
                .map(cause -> unreadable(reader, cause));
        Instant cutoff = Instant.now().minus(history.retention());
        return Stream.concat(stored, Stream.concat(own.values().stream(), warning))
                .filter(status -> status.endedAt().filter(cutoff::isAfter).isEmpty());
    }

    // The query must not fail instead: this node's own rows may be the ones that say what is wrong with the registry.
    private Operation.Status unreadable(ConnectorSession reader, RuntimeException cause)
    {
        log.warn(cause, "Can't read all operations");
        Operation note = new Operation(reader, "clone_operations", "", "", () -> {}, stats, node, Span.getInvalid());
        note.end(Operation.Phase.FAILED, Optional.of("Rows are missing here, because the registry's operations can't all be read. "
                + "The server's log says why"));
        return note.status();
    }

    private synchronized List<Operation.Status> inMemory()
    {
        return Stream.concat(recent.stream(), running.stream()).map(Operation::status).toList();
    }
}
