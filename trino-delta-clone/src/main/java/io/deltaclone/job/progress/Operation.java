package io.deltaclone.job.progress;

import io.deltaclone.table.file.FileTotals;
import io.trino.spi.connector.ConnectorSession;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

import static java.util.Objects.requireNonNull;

/**
 * The progress of one statement's work on one table. Thread-safe.
 */
public final class Operation
{
    public enum Phase
    {
        PLANNING,
        WAITING,
        COPYING,
        COMMITTING,
        FINISHED,
        SKIPPED,
        FAILED,
    }

    private final String queryId;
    private final String user;
    private final String type;
    private final String source;
    private final String target;
    private final Runnable checkCancelled;
    private final CloneStats stats;
    private final Instant startedAt = Instant.now();
    private final AtomicReference<FileTotals> done = new AtomicReference<>(FileTotals.NONE);
    private final AtomicReference<FileTotals> copied = new AtomicReference<>(FileTotals.NONE);

    private final Map<String, Long> metrics = new ConcurrentHashMap<>();
    private volatile boolean isOfSchema;
    private volatile Phase phase = Phase.PLANNING;
    private volatile OptionalLong sourceVersion = OptionalLong.empty();
    private volatile OptionalLong targetVersion = OptionalLong.empty();
    private volatile Optional<FileTotals> total = Optional.empty();
    private volatile Optional<String> message = Optional.empty();
    private volatile Optional<Instant> endedAt = Optional.empty();

    /**
     * @param message why it failed or was skipped
     */
    public record Status(
            String queryId,
            String user,
            String type,
            String source,
            OptionalLong sourceVersion,
            String target,
            OptionalLong targetVersion,
            Phase phase,
            FileTotals done,
            Optional<FileTotals> total,
            FileTotals copied,
            Instant startedAt,
            Optional<Instant> endedAt,
            Optional<String> message,
            boolean isOfSchema) {}

    Operation(ConnectorSession session, String type, String source, String target, Runnable checkCancelled, CloneStats stats)
    {
        this.queryId = session.getQueryId();
        this.user = session.getUser();
        this.type = type;
        this.source = source;
        this.target = target;
        this.checkCancelled = checkCancelled;
        this.stats = stats;
    }

    /**
     * Says that its source and target are schemas.
     */
    void markAsOfSchema()
    {
        isOfSchema = true;
    }

    public void checkCancelled()
    {
        checkCancelled.run();
    }

    public void enter(Phase phase)
    {
        checkCancelled();
        this.phase = phase;
    }

    public void sourceVersion(long version)
    {
        sourceVersion = OptionalLong.of(version);
    }

    public void targetVersion(long version)
    {
        targetVersion = OptionalLong.of(version);
    }

    /**
     * The data files that this operation has to put in place.
     */
    public void expect(FileTotals files)
    {
        total = Optional.of(files);
        done.set(FileTotals.NONE);
    }

    public void placed(long size)
    {
        done.updateAndGet(files -> files.plusFile(size));
    }

    public void copied(long size)
    {
        copied.updateAndGet(files -> files.plusFile(size));
        stats.fileCopied(size);
    }

    /**
     * @param name one of {@link Metrics}
     */
    public void metric(String name, long value)
    {
        metrics.put(name, value);
    }

    /**
     * What the commit adds to the table and removes from it.
     */
    public void changed(FileTotals added, FileTotals removed)
    {
        metric(Metrics.ADDED_FILES, added.files());
        metric(Metrics.ADDED_BYTES, added.bytes());
        metric(Metrics.REMOVED_FILES, removed.files());
        metric(Metrics.REMOVED_BYTES, removed.bytes());
    }

    Map<String, Long> metrics()
    {
        return Map.copyOf(metrics);
    }

    public void skip(String reason)
    {
        end(Phase.SKIPPED, Optional.of(reason));
    }

    void end(Phase outcome, Optional<String> message)
    {
        if (endedAt.isEmpty()) {
            total.filter(_ -> outcome == Phase.FINISHED).ifPresent(done::set);
            this.message = message;
            this.phase = outcome;
            this.endedAt = Optional.of(Instant.now());
        }
    }

    public Status status()
    {
        return new Status(
                queryId,
                user,
                type,
                source,
                sourceVersion,
                target,
                targetVersion,
                phase,
                requireNonNull(done.get()),
                total,
                requireNonNull(copied.get()),
                startedAt,
                endedAt,
                message,
                isOfSchema);
    }
}
