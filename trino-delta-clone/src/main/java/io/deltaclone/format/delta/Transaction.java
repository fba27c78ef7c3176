package io.deltaclone.format.delta;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.definition.CatalogRules;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.LastingMarks;
import io.trino.spi.connector.ConnectorSession;
import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The one way to change a table. An operation states its actions and what it read; {@link #commit} checks them against
 * other writers' commits, retries, and keeps the log in order. Not thread-safe.
 */
public final class Transaction
{
    /**
     * The tag by which a commit says that the rows it moved kept their ids.
     */
    public static final String ROW_IDS_PRESERVED = "delta.rowTracking.preserved";

    private static final int MAX_ATTEMPTS = 500;
    private static final int MAX_BACKOFF_MILLIS = 250;

    private final DeltaLog log;
    private final Optional<Snapshot> base;
    private final Provenance provenance;
    private final List<Action> actions = new ArrayList<>();
    private final List<Supplier<Stream<? extends Action>>> streams = new ArrayList<>();

    private Optional<TableDefinition> definition = Optional.empty();
    private Optional<Predicate<Map<String, @Nullable String>>> partitionsRead = Optional.empty();
    private boolean evenIfReadOnly;
    private boolean checkpointed;
    private boolean mayRebase = true;
    private boolean restatesFiles;
    private boolean inNewFolder;
    private Runnable lastCheck = () -> {};
    private Consumer<Snapshot> followUp = _ -> {};

    Transaction(DeltaLog log, Optional<Snapshot> base, String operation)
    {
        this.log = log;
        this.base = base;
        this.provenance = new Provenance(operation);
    }

    public Transaction parameter(String name, String value)
    {
        provenance.parameter(name, value);
        return this;
    }

    public Transaction metric(String name, long value)
    {
        provenance.metric(name, value);
        return this;
    }

    public Transaction tag(String name, String value)
    {
        provenance.tag(name, value);
        return this;
    }

    public Transaction user(ConnectorSession session)
    {
        provenance.user(session);
        return this;
    }

    /**
     * Gives the commit the description and the time of another table's. A time that is not after the previous commit's is moved on.
     */
    public Transaction repeating(CommitSummary original)
    {
        provenance.repeat(original);
        return this;
    }

    /**
     * The table keeps its lasting marks and what its catalog needs, whatever is given.
     */
    public Transaction definition(TableDefinition definition)
    {
        this.definition = Optional.of(base.map(Snapshot::definition)
                .map(before -> CatalogRules.of(before).applyTo(LastingMarks.of(before).addTo(definition)))
                .orElse(definition));
        return this;
    }

    public Transaction action(Action action)
    {
        actions.add(action);
        return this;
    }

    /**
     * For more actions than fit the heap. The supplier is called again for each attempt.
     */
    public Transaction actions(Supplier<Stream<? extends Action>> stream)
    {
        streams.add(stream);
        return this;
    }

    /**
     * Adds of files that are live already, which say more about them than the log did.
     */
    public Transaction restating(Supplier<Stream<AddFile>> adds)
    {
        return superseding().actions(() -> adds.get().map(add -> add.withDataChange(false)));
    }

    /**
     * Declares that adds may take the place of live files with the same path, so that the table's totals don't follow from the actions.
     */
    public Transaction superseding()
    {
        restatesFiles = true;
        return this;
    }

    public Transaction readWholeTable()
    {
        return readFilesWhere(values -> base.flatMap(Snapshot::partitions).map(seen -> seen.contains(values)).orElse(true));
    }

    /**
     * Declares that the result depends on the partitions whose values pass the test.
     */
    public Transaction readFilesWhere(Predicate<Map<String, @Nullable String>> partitionValues)
    {
        partitionsRead = Optional.of(partitionsRead.map(earlier -> earlier.or(partitionValues)).orElse(partitionValues));
        return this;
    }

    /**
     * For upkeep that leaves an archive's rows as they are.
     */
    public Transaction evenIfReadOnly()
    {
        evenIfReadOnly = true;
        return this;
    }

    /**
     * Commits as the very next version or not at all. Commits to partitions that the snapshot does not see may still come in between.
     */
    public Transaction withoutRebase()
    {
        mayRebase = false;
        return this;
    }

    /**
     * Writes a checkpoint whatever the table's interval.
     */
    public Transaction checkpointed()
    {
        checkpointed = true;
        return this;
    }

    /**
     * Runs when the commit file is written and about to be published; it can still stop the commit by throwing.
     */
    public Transaction lastCheck(Runnable check)
    {
        lastCheck = check;
        return this;
    }

    /**
     * For version 0 in a folder that the caller's job has made up. That saves the look for a log which begins at a later version:
     * {@link LateStart} would keep its version 0 there until the job has ended.
     */
    public Transaction inNewFolder()
    {
        inNewFolder = true;
        return this;
    }

    /**
     * Runs after the commit, while its checkpoint and checksum are written. Its failure is only logged.
     */
    public Transaction followUp(Consumer<Snapshot> step)
    {
        followUp = step;
        return this;
    }

    /**
     * After any failure but {@code DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN}, the commit has not happened.
     */
    public Snapshot commit()
    {
        base.ifPresent(this::checkAllowed);
        Footprint footprint = footprint();
        Optional<Snapshot> previous = base;
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            previous = inNewFolder && attempt == 0 ? previous : catchUp(previous, footprint);
            ObjectNode info = provenance.describe(base, footprint);
            Optional<Snapshot> committed = new CommitAttempt(log, previous, definition, info, checkpointed, restatesFiles)
                    .run(this::allActions, lastCheck, followUp);
            if (committed.isPresent()) {
                return committed.get();
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(ThreadLocalRandom.current().nextInt(1 + Math.min(10 * attempt, MAX_BACKOFF_MILLIS))));
        }
        throw ConflictCheck.conflict(log.root(), "other writers took the next version " + MAX_ATTEMPTS + " times in a row");
    }

    /**
     * Fails as {@link #commit} would over the commits that are there now.
     */
    public void checkConflicts()
    {
        catchUp(base, footprint());
    }

    private Footprint footprint()
    {
        return base.map(read -> Footprint.of(read, partitionsRead, definition.isPresent(), this::allActions))
                .orElseGet(Footprint::creation);
    }

    private Stream<Action> allActions()
    {
        return Stream.concat(actions.stream(), streams.stream().flatMap(Supplier::get));
    }

    private void checkAllowed(Snapshot table)
    {
        if (evenIfReadOnly || changesOnlyCloneSettings(table.definition())) {
            Protocols.checkWritable(table.definition().protocol(), log.root(), "write to");
        }
        else {
            table.checkWritable();
        }
    }

    private boolean changesOnlyCloneSettings(TableDefinition before)
    {
        return actions.isEmpty() && streams.isEmpty()
                && definition.filter(after -> PropertyChanges.differOnlyInLineage(before, after)).isPresent();
    }

    // Looking first also keeps a commit out of a folder whose table has been dropped, or dropped and made anew.
    private Optional<Snapshot> catchUp(Optional<Snapshot> known, Footprint footprint)
    {
        if (known.isEmpty()) {
            if (log.findLatest().isPresent()) {
                throw ConflictCheck.conflict(log.root(), "another writer created a table there first");
            }
            return known;
        }
        long checked = known.get().version();
        Snapshot latest = known.get().latestOrConflict();
        if (!mayRebase && base.orElseThrow().lastSeenCommit(checked, latest.version()) > checked) {
            throw ConflictCheck.conflict(log.root(), "another writer committed version " + latest.version());
        }
        new ConflictCheck(known.get(), footprint).checkUpTo(latest.version());
        return Optional.of(latest);
    }
}
