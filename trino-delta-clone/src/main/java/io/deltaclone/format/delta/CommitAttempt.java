package io.deltaclone.format.delta;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import io.deltaclone.format.delta.checkpoint.CheckpointWriter;
import io.deltaclone.format.delta.json.CommitFileWriter;
import io.deltaclone.format.delta.json.LiveTotals;
import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.format.delta.json.VectorTotals;
import io.deltaclone.format.delta.json.VersionChecksum;
import io.deltaclone.format.delta.managed.CatalogLogStore;
import io.deltaclone.format.delta.managed.Proposal;
import io.deltaclone.kernel.CheckpointChoice;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.Together;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.CommitInfo;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import io.trino.spi.TrinoException;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_STORAGE_ERROR;

/**
 * One try at writing the version after {@code previous}.
 */
final class CommitAttempt
{
    private static final Logger LOG = Logger.get(CommitAttempt.class);
    // Replaying more actions than this from JSON costs readers more than a checkpoint costs us
    private static final int LARGE_COMMIT_ACTIONS = 10_000;

    private final DeltaLog log;
    private final CatalogLogStore store;
    private final Optional<Snapshot> previous;
    private final long version;
    private final OptionalLong inCommitTimestamp;
    private final TableDefinition table;
    private final CommitInfo info;
    private final boolean checkpointed;
    private final List<DomainMetadata> domains = new ArrayList<>();

    private FileTotals added = FileTotals.NONE;
    private FileTotals removed = FileTotals.NONE;
    private VectorTotals vectorChange = VectorTotals.NONE;
    private boolean totalsKnown;

    CommitAttempt(DeltaLog log, Optional<Snapshot> previous, Optional<TableDefinition> changed, ObjectNode info, boolean checkpointed, boolean restatesFiles)
    {
        this.totalsKnown = !restatesFiles;
        this.log = log;
        this.store = log.files().store();
        this.previous = previous;
        this.version = previous.map(Snapshot::version).orElse(-1L) + 1;
        this.checkpointed = checkpointed;
        TableDefinition wanted = changed.orElseGet(() -> previous.orElseThrow().definition());
        // A commit that repeats another table's comes with its time
        long now = info.path("timestamp").asLong(System.currentTimeMillis());
        this.inCommitTimestamp = wanted.hasInCommitTimestamps()
                ? OptionalLong.of(Math.max(now, previous.map(snapshot -> snapshot.timestamp().toEpochMilli() + 1).orElse(now)))
                : OptionalLong.empty();
        this.table = changed.isPresent() ? withTimestampOrigin(wanted) : wanted;
        ObjectNode stamped = info.objectNode();
        inCommitTimestamp.ifPresent(timestamp -> stamped.put("inCommitTimestamp", timestamp));
        stamped.put("timestamp", now).setAll(info);
        this.info = new CommitInfo(stamped.put("timestamp", inCommitTimestamp.orElse(now)));
    }

    // Where in-commit timestamps begin is a fact about this log, so it never comes from the caller.
    private TableDefinition withTimestampOrigin(TableDefinition wanted)
    {
        Set<String> keys = Set.of(TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_VERSION.key(), TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_TIME.key());
        Map<String, String> properties = new HashMap<>(wanted.metadata().configuration());
        properties.keySet().removeAll(keys);
        if (inCommitTimestamp.isPresent() && previous.isPresent()) {
            TableDefinition before = previous.get().definition();
            if (before.hasInCommitTimestamps()) {
                properties.putAll(Maps.filterKeys(before.metadata().configuration(), keys::contains));
            }
            else {
                properties.put(TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_VERSION.key(), Long.toString(version));
                properties.put(TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_TIME.key(), Long.toString(inCommitTimestamp.getAsLong()));
            }
        }
        return new TableDefinition(wanted.protocol(), wanted.metadata().withConfiguration(properties));
    }

    /**
     * Empty if another writer took the version.
     */
    Optional<Snapshot> run(Supplier<Stream<Action>> actions, Runnable lastCheck, Consumer<Snapshot> followUp)
    {
        // Version 0 is its own checkpoint, so both are encoded in one pass
        Optional<CheckpointWriter> checkpoint = Optional.empty();
        Optional<StagedFile> staged = Optional.empty();
        try {
            staged = Optional.of(needsRatifying() ? store.stageProposal(version, this::proposal) : store.stageCommit(version));
            if (version == 0 && checkpointed) {
                checkpoint = Optional.of(new CheckpointWriter(store, version, table));
            }
            long size = write(actions, new CommitFileWriter(staged.get().output()), checkpoint);
            lastCheck.run();
            if (!staged.get().publishIfAbsent()) {
                return Optional.empty();
            }
            StoredFile file = new StoredFile(store.folder().child(LogNames.commit(version)), size, Instant.now());
            Snapshot committed = new Snapshot(log, previous.map(Snapshot::segment).orElse(LogSegment.BEFORE_CREATION).plus(file), table);
            afterCommit(committed, checkpoint, followUp);
            return Optional.of(committed);
        }
        catch (OutcomeUnknownException e) {
            throw new TrinoException(DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, "Version %s of the table at %s may or may not have been committed: %s. Look at its $history before you repeat a write".formatted(version, log.root(), e.getMessage()), e);
        }
        catch (IOException | UncheckedIOException e) {
            throw new TrinoException(DELTA_CLONE_STORAGE_ERROR, "Can't write version %s of the table at %s: %s. Nothing was changed; check the storage and try again".formatted(version, log.root(), e.getMessage()), e);
        }
        finally {
            checkpoint.ifPresent(file -> tolerate("discard a staged checkpoint", file));
            staged.ifPresent(file -> tolerate("discard a staged commit", file));
        }
    }

    // A catalog-managed table's version 0 is written before the catalog has the table.
    private boolean needsRatifying()
    {
        return previous.filter(snapshot -> snapshot.definition().supports(TableFeature.CATALOG_MANAGED)).isPresent();
    }

    private Proposal proposal()
    {
        return new Proposal(info.number("timestamp").orElseThrow(), previous.orElseThrow().definition(), table, domains);
    }

    private long write(Supplier<Stream<Action>> actions, CommitFileWriter writer, Optional<CheckpointWriter> checkpoint)
            throws IOException
    {
        Consumer<Action> output = action -> {
            try {
                writer.write(action);
                if (checkpoint.isPresent()) {
                    checkpoint.get().write(action);
                }
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            count(action);
        };
        output.accept(info);
        Optional<TableDefinition> before = previous.map(Snapshot::definition);
        if (!before.map(TableDefinition::protocol).equals(Optional.of(table.protocol()))) {
            output.accept(table.protocol());
        }
        if (!before.map(TableDefinition::metadata).equals(Optional.of(table.metadata()))) {
            output.accept(table.metadata());
        }
        RowIdAssigner rowIds = new RowIdAssigner(log.root(), previous, table, version);
        try (Stream<Action> stream = actions.get()) {
            stream.forEach(action -> output.accept(action instanceof AddFile add ? rowIds.assign(add) : action));
        }
        rowIds.newHighWaterMark().ifPresent(output);
        return writer.finish();
    }

    private void count(Action action)
    {
        if (action instanceof FileAction file) {
            vectorChange = vectorChange.after(file);
        }
        if (action instanceof DomainMetadata domain) {
            domains.add(domain);
        }
        if (action instanceof AddFile add) {
            added = added.plusFile(add.size());
        }
        else if (action instanceof RemoveFile remove) {
            removed = removed.plusFile(remove.size().orElse(0));
            totalsKnown &= remove.size().isPresent();
        }
    }

    private void afterCommit(Snapshot committed, Optional<CheckpointWriter> checkpoint, Consumer<Snapshot> followUp)
    {
        Supplier<LiveTotals> totals = Suppliers.memoize(() -> totalsAfter(committed));
        if (version == 0 && table.supports(TableFeature.CATALOG_MANAGED)) {
            tolerate("make the folder of staged commits", store::makeStagingFolder);
        }
        // Should this fail, the next writer publishes the commit. Only a published version may have a checkpoint
        boolean published = !needsRatifying() || tolerate("publish the commit", store::publish);
        Runnable writeCheckpoint = () -> tolerate("write a checkpoint", () -> {
            // A purge writes its own, without tombstones
            if (!published || info.text("operation").equals(Optional.of(PurgedLog.OPERATION))) {
                return;
            }
            if (checkpoint.isPresent()) {
                checkpoint.get().publish();
            }
            else if (isCheckpointDue(committed)) {
                Checkpoints.write(committed, totals.get(), committed.tombstoneCutoff());
                new LogCleanup(committed).run();
            }
        });
        Together.at(log.root()).run(
                writeCheckpoint,
                () -> tolerate("write a checksum", () ->
                        new VersionChecksum(table.protocol(), table.metadata(), totals.get(), inCommitTimestamp).write(store, version)),
                () -> tolerate("follow up", () -> followUp.accept(committed)));
    }

    private boolean isCheckpointDue(Snapshot committed)
    {
        long interval = log.checkpointInterval(table);
        long lastCheckpoint = committed.segment().checkpoint().map(CheckpointChoice::version).orElse(0L);
        return checkpointed
                // By the version's number, so that concurrent writers don't all make one
                || (version > 0 && version % interval == 0)
                // This makes up for one that failed
                || version - lastCheckpoint > 2 * interval
                || added.files() + removed.files() >= LARGE_COMMIT_ACTIONS;
    }

    private LiveTotals totalsAfter(Snapshot committed)
    {
        if (!totalsKnown) {
            return countFiles(committed);
        }
        LiveTotals before = previous.map(this::totalsOf).orElse(LiveTotals.NONE);
        return new LiveTotals(
                before.files().plus(added).minus(removed),
                Optional.of(before.vectors().orElse(VectorTotals.NONE).plus(vectorChange)).filter(_ -> table.supports(TableFeature.DELETION_VECTORS)));
    }

    private LiveTotals totalsOf(Snapshot snapshot)
    {
        return log.files().recordedTotals(snapshot.segment())
                .filter(recorded -> recorded.vectors().isPresent() || !snapshot.definition().supports(TableFeature.DELETION_VECTORS))
                .orElseGet(() -> countFiles(snapshot));
    }

    static LiveTotals countFiles(Snapshot snapshot)
    {
        LiveTotals.Counter counter = new LiveTotals.Counter();
        try (Stream<AddFile> files = snapshot.files(FileQuery.WITHOUT_STATS)) {
            files.forEach(counter::count);
        }
        return counter.totals();
    }

    // The commit's outcome is settled, and must not be reported as a failure.
    private boolean tolerate(String what, Closeable step)
    {
        try {
            step.close();
            return true;
        }
        catch (IOException | RuntimeException e) {
            LOG.warn(e, "Could not %s for version %s of %s", what, version, log.root());
            return false;
        }
    }
}
