package io.deltaclone.job.progress;

import com.google.common.base.Ascii;
import io.deltaclone.table.file.FileTotals;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.trino.spi.connector.ConnectorSession;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;
import static java.util.UUID.randomUUID;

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

    // A folder such as /email=ann@example.com/ shows a row's value
    private static final Pattern PARTITION_VALUE = Pattern.compile("(/[^/=:\\n]++=)(?!>)[^/\\n]*+(?<!:)(?=/)");
    private static final int LONGEST_TEXT = 4000;
    private static final int LONGEST_NAME = 2000;

    private final String id = randomUUID().toString();
    private final String node;
    private final Span span;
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
    private final AtomicReference<FileTotals> deleted = new AtomicReference<>(FileTotals.NONE);
    private final AtomicReference<FileTotals> kept = new AtomicReference<>(FileTotals.NONE);

    private final Map<String, Long> metrics = new ConcurrentHashMap<>();
    private volatile boolean isOfSchema;
    private volatile Phase phase = Phase.PLANNING;
    private volatile OptionalLong sourceVersion = OptionalLong.empty();
    private volatile OptionalLong targetVersion = OptionalLong.empty();
    private volatile Optional<FileTotals> total = Optional.empty();
    private volatile Optional<String> message = Optional.empty();
    private volatile Optional<Instant> endedAt = Optional.empty();

    /**
     * The registry stores this as it is. So a new component needs a default for the older entries, and none may be renamed.
     *
     * @param message why it failed or was skipped
     * @param kept the files that a vacuum has left only because clones need them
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
            boolean isOfSchema,
            FileTotals deleted,
            FileTotals kept,
            String node,
            String id)
    {
        Status cutOffAt(Instant lastSignOfLife)
        {
            if (endedAt.isPresent()) {
                return this;
            }
            String why = ("Interrupted: its server was killed, or lost the registry, and was last heard of while %s. It may have gone "
                    + "further, so look at the table. The same statement finishes it").formatted(phase.name().toLowerCase(ENGLISH));
            return new Status(
                    queryId,
                    user,
                    type,
                    source,
                    sourceVersion,
                    target,
                    targetVersion,
                    Phase.FAILED,
                    done,
                    total,
                    copied,
                    startedAt,
                    Optional.of(lastSignOfLife),
                    Optional.of(why),
                    isOfSchema,
                    deleted,
                    kept,
                    node,
                    id);
        }
    }

    Operation(
            ConnectorSession session,
            String type,
            String source,
            String target,
            Runnable checkCancelled,
            CloneStats stats,
            String node,
            Span span)
    {
        this.node = node;
        this.span = span;
        this.queryId = session.getQueryId();
        this.user = session.getUser();
        this.type = type;
        this.source = Ascii.truncate(source, LONGEST_NAME, "...");
        this.target = Ascii.truncate(target, LONGEST_NAME, "...");
        this.checkCancelled = checkCancelled;
        this.stats = stats;
    }

    Span span()
    {
        return span;
    }

    /**
     * Says that its source and target are schemas, or a catalog.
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
        span.addEvent(phase.name().toLowerCase(ENGLISH));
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
        copied(new FileTotals(1, size));
    }

    public void copied(FileTotals files)
    {
        copied.accumulateAndGet(files, FileTotals::plus);
        stats.copied(files);
    }

    public void cloning(FileTotals source)
    {
        metrics.putAll(Map.of(Metrics.SOURCE_FILES, source.files(), Metrics.SOURCE_BYTES, source.bytes()));
    }

    /**
     * The copies that the commit names, whichever try has made them.
     */
    public void transferred(FileTotals copies)
    {
        metrics.putAll(Map.of(Metrics.COPIED_FILES, copies.files(), Metrics.COPIED_BYTES, copies.bytes()));
    }

    /**
     * What the commit adds to the table and removes from it.
     */
    public void changed(FileTotals added, FileTotals removed)
    {
        metrics.putAll(Map.of(Metrics.ADDED_FILES, added.files(), Metrics.ADDED_BYTES, added.bytes()));
        metrics.putAll(Map.of(Metrics.REMOVED_FILES, removed.files(), Metrics.REMOVED_BYTES, removed.bytes()));
    }

    Map<String, Long> metrics()
    {
        return Map.copyOf(metrics);
    }

    public void deleted(long size)
    {
        deleted.updateAndGet(files -> files.plusFile(size));
    }

    public void kept(long size)
    {
        kept.updateAndGet(files -> files.plusFile(size));
    }

    public void skip(String reason)
    {
        end(Phase.SKIPPED, Optional.of(reason));
    }

    synchronized void end(Phase outcome, Optional<String> message)
    {
        if (endedAt.isEmpty()) {
            total.filter(_ -> outcome == Phase.FINISHED).ifPresent(done::set);
            this.message = message.map(text -> Ascii.truncate(PARTITION_VALUE.matcher(text).replaceAll("$1***"), LONGEST_TEXT, "..."));
            this.phase = outcome;
            this.endedAt = Optional.of(Instant.now());
            endSpan(status());
        }
    }

    private void endSpan(Status status)
    {
        span.setAttribute("trino.query_id", queryId)
                .setAttribute("delta_clone.source", source)
                .setAttribute("delta_clone.target", target)
                .setAttribute("delta_clone.phase", status.phase().name().toLowerCase(ENGLISH))
                .setAttribute("delta_clone.files_done", status.done().files())
                .setAttribute("delta_clone.bytes_copied", status.copied().bytes())
                .setAttribute("delta_clone.bytes_deleted", status.deleted().bytes());
        if (status.phase() == Phase.FAILED) {
            // The exception itself is not recorded, since it may show rows
            span.setStatus(StatusCode.ERROR, status.message().orElse(""));
        }
        span.end();
    }

    public synchronized Status status()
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
                isOfSchema,
                requireNonNull(deleted.get()),
                requireNonNull(kept.get()),
                node,
                id);
    }
}
