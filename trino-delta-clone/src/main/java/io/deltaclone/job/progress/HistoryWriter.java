package io.deltaclone.job.progress;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.security.ConnectorIdentity;
import jakarta.annotation.PreDestroy;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import static com.google.common.collect.Comparators.min;
import static com.google.common.util.concurrent.MoreExecutors.shutdownAndAwaitTermination;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.concurrent.Executors.newSingleThreadScheduledExecutor;

/**
 * Writes this node's operations to the registry in the background, so that no statement waits for that or fails by it. A query's
 * operations share an entry, which is written with that query's credentials, and at most once a second.
 */
public final class HistoryWriter
{
    static final Duration PERIOD = Duration.ofSeconds(1);

    private static final Logger log = Logger.get(HistoryWriter.class);
    // With the longest texts that an operation keeps, this many still fit the limits of a registry entry
    private static final int PAGE_SIZE = 250;
    private static final Duration PRUNE_PERIOD = Duration.ofHours(1);
    // Bounds the memory that an outage of the registry takes
    private static final Duration GIVE_UP_AFTER = Duration.ofHours(1);
    private static final Duration SHUTDOWN_WAIT = Duration.ofSeconds(20);

    private final StoredHistory history;
    private final CloneStats stats;
    private final ScheduledExecutorService thread = newSingleThreadScheduledExecutor(daemonThreadsNamed("delta-clone-history-%s"));
    private final Set<Page> unfinished = new LinkedHashSet<>();
    private final Map<String, Page> openByQuery = new HashMap<>();
    private boolean started;
    private volatile Instant nextPrune = Instant.MIN;

    @Inject
    HistoryWriter(StoredHistory history, CloneStats stats)
    {
        this.history = history;
        this.stats = stats;
    }

    synchronized void add(ConnectorSession session, Operation operation)
    {
        if (!history.isEnabled() || thread.isShutdown()) {
            return;
        }
        Page page = openByQuery.get(session.getQueryId());
        if (page == null || page.operations.size() == PAGE_SIZE) {
            page = new Page(session.getQueryId(), session.getIdentity(), history.newKey());
            openByQuery.put(page.queryId, page);
            unfinished.add(page);
        }
        page.operations.add(operation);
        if (!started) {
            started = true;
            Future<?> _ = thread.scheduleWithFixedDelay(() -> flush(false), PERIOD.toMillis(), PERIOD.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    /**
     * Those of which the registry may not know the latest.
     */
    synchronized List<Operation> unwritten()
    {
        return unfinished.stream().flatMap(page -> page.operations.stream()).toList();
    }

    private void flush(boolean isLast)
    {
        List<Write> due = due(isLast);
        StoredHistory.inParallel(due, this::write);
        if (!isLast && !due.isEmpty() && Instant.now().isAfter(nextPrune)) {
            nextPrune = Instant.now().plus(min(history.retention(), PRUNE_PERIOD));
            attempt("delete old operations", () -> history.deleteExpired(due.getFirst().page().user));
        }
    }

    private synchronized List<Write> due(boolean isLast)
    {
        List<Write> due = new ArrayList<>();
        for (Page page : unfinished) {
            Write write = new Write(page, page.operations.stream().map(Operation::status).toList());
            if (write.isFinal()) {
                // Readers cache such an entry, so the query's later operations get another
                openByQuery.remove(page.queryId, page);
            }
            // Mere progress waits for the renewal, and so does another try after a failure
            if (isLast || Instant.now().isAfter(page.renewAt) || (page.failingSince.isEmpty() && write.events() > page.writtenEvents)) {
                due.add(write);
            }
        }
        return due;
    }

    private void write(Write write)
    {
        Page page = write.page();
        Instant now = Instant.now();
        boolean written = attempt("record query " + page.queryId, () -> history.write(page.user, page.key, write.operations()));
        synchronized (this) {
            page.renewAt = now.plus(history.lease().dividedBy(5));
            page.writtenEvents = write.events();
            page.failingSince = written ? Optional.empty() : page.failingSince.or(() -> Optional.of(now));
            if (write.isFinal() && page.failingSince.filter(time -> time.plus(GIVE_UP_AFTER).isAfter(now)).isEmpty()) {
                unfinished.remove(page);
            }
        }
    }

    private boolean attempt(String what, Runnable work)
    {
        try {
            work.run();
            return true;
        }
        catch (RuntimeException e) {
            log.warn(e, "Could not %s in the registry", what);
            stats.recordingFailed();
            return false;
        }
    }

    @PreDestroy
    public void shutdown()
    {
        synchronized (this) {
            if (started && !thread.isShutdown()) {
                thread.execute(() -> flush(true));
            }
            thread.shutdown();
        }
        shutdownAndAwaitTermination(thread, SHUTDOWN_WAIT);
    }

    private static final class Page
    {
        private final String queryId;
        private final ConnectorIdentity user;
        private final String key;
        private final List<Operation> operations = new ArrayList<>();
        private long writtenEvents;
        private Instant renewAt = Instant.MIN;
        private Optional<Instant> failingSince = Optional.empty();

        Page(String queryId, ConnectorIdentity user, String key)
        {
            this.queryId = queryId;
            this.user = user;
            this.key = key;
        }
    }

    private record Write(Page page, List<Operation.Status> operations)
    {
        // The number of starts and ends
        long events()
        {
            return operations.size() + operations.stream().filter(operation -> operation.endedAt().isPresent()).count();
        }

        boolean isFinal()
        {
            return events() == 2L * operations.size();
        }
    }
}
