package io.deltaclone.format.delta;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.checkpoint.CheckpointWriter;
import io.deltaclone.format.delta.json.CommitFileWriter;
import io.deltaclone.format.delta.json.LogNames;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.CommitInfo;
import io.deltaclone.table.action.CommitSummary;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Makes a log begin at a later version than 0, as if its older commits had expired: with a checkpoint and that version's commit.
 * Only version 0 can be taken exclusively, so an empty one reserves the folder meanwhile. Each step can be run again after a crash.
 * The folder must have no name in a catalog until the last step has run.
 */
public record LateStart(DeltaLog log)
{
    private static final String RESERVE = "RESERVE FOLDER";

    public Transaction reserve(TableDefinition table)
    {
        return log.create(table, RESERVE);
    }

    /**
     * Whether the folder is reserved, and its log has not yet begun.
     */
    public boolean isPending()
    {
        try (Stream<CommitSummary> first = log.history(0, 0)) {
            return first.flatMap(commit -> commit.info().stream()).anyMatch(info -> info.text("operation").equals(Optional.of(RESERVE)));
        }
    }

    /**
     * @param state all of the version but its definition
     */
    public void writeCheckpoint(long version, TableDefinition table, Stream<Action> state)
    {
        try (state; CheckpointWriter writer = new CheckpointWriter(store(), version, table)) {
            for (Action action : (Iterable<Action>) Stream.concat(Stream.of(table.protocol(), table.metadata()), state)::iterator) {
                writer.write(action);
            }
            writer.publish();
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("write a checkpoint in", store().folder(), e);
        }
    }

    /**
     * @param table as the checkpoint has it, with in-commit timestamps
     */
    public void writeCommit(CommitSummary original, Map<String, String> tags, TableDefinition table, Stream<Action> actions)
    {
        Provenance provenance = new Provenance("CLONE");
        provenance.repeat(original);
        tags.forEach(provenance::tag);
        ObjectNode info = JsonNodeFactory.instance.objectNode().put("inCommitTimestamp", original.timestamp().toEpochMilli())
                .setAll(provenance.describe(Optional.empty(), Footprint.creation()));
        try (actions; StagedFile file = store().stage(LogNames.commit(original.version()))) {
            CommitFileWriter writer = new CommitFileWriter(file.output());
            Stream<Action> head = Stream.of(new CommitInfo(info), table.protocol(), table.metadata());
            for (Action action : (Iterable<Action>) Stream.concat(head, actions)::iterator) {
                writer.write(action);
            }
            writer.finish();
            // False does not prove that the commit is there: another writer may have made this write fail without finishing its own
            if (!file.publishIfAbsent() && !log.files().listFrom(original.version()).commits().containsKey(original.version())) {
                throw folderTaken();
            }
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("write the first commit in", store().folder(), e);
        }
    }

    /**
     * Call this only once no writer can still believe that the folder is empty.
     */
    public Snapshot release(long version)
    {
        LogListing listing = log.files().listFrom(0);
        if (listing.checkpointUpTo(version).filter(checkpoint -> checkpoint.version() == version).isEmpty()) {
            throw folderTaken();
        }
        try {
            store().delete(listing.checksums().headMap(1L).values());
            store().delete(listing.commits().headMap(1L).values());
        }
        catch (IOException e) {
            throw Failures.ofStorage("delete version 0 in", store().folder(), e);
        }
        return log.atVersion(version);
    }

    private TrinoException folderTaken()
    {
        return ConflictCheck.conflict(log.root(), "another writer is creating a table there");
    }

    private LogStore store()
    {
        return log.files().store();
    }
}
