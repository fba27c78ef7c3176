package io.deltaclone.format.delta;

import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.ActionQuery;
import io.deltaclone.format.delta.json.LogMemory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * Finds a version's protocol and metadata, going back only as far as a cached version, a checksum file or the checkpoint.
 */
final class DefinitionLoader
{
    private final LogFiles files;
    private final boolean usesChecksums;
    private boolean tookChecksum;
    private @Nullable Protocol protocol;
    private @Nullable Metadata metadata;

    private DefinitionLoader(LogFiles files, boolean usesChecksums)
    {
        this.files = files;
        this.usesChecksums = usesChecksums;
    }

    static TableDefinition load(LogFiles files, LogSegment segment, StoragePath root)
    {
        Optional<TableDefinition> cached = segment.commit().flatMap(files.cache()::definition);
        if (cached.isPresent()) {
            return cached.get();
        }
        TableDefinition table = find(files, segment, root);
        segment.commit().ifPresent(commit -> files.cache().putDefinition(commit, table));
        return table;
    }

    static TableDefinition loadFromLog(LogFiles files, LogSegment segment, StoragePath root)
    {
        return new DefinitionLoader(files, false).search(segment, root);
    }

    // A checksum file only repeats what the log says, so it is the log that must refuse a table.
    private static TableDefinition find(LogFiles files, LogSegment segment, StoragePath root)
    {
        DefinitionLoader loader = new DefinitionLoader(files, true);
        try {
            return loader.search(segment, root);
        }
        catch (TrinoException e) {
            if (!loader.tookChecksum) {
                throw e;
            }
            return loadFromLog(files, segment, root);
        }
    }

    private TableDefinition search(LogSegment segment, StoragePath root)
    {
        segment.checksum().ifPresent(this::searchChecksum);
        for (LogSegment.Change change : segment.changes()) {
            // A cached definition may have come from a checksum file
            files.cache().definition(change.file()).filter(_ -> usesChecksums)
                    .ifPresent(older -> offer(older.protocol(), older.metadata()));
            change.checksum().filter(checksum -> !segment.checksum().equals(Optional.of(checksum))).ifPresent(this::searchChecksum);
            search(change.file(), ActionQuery.of(ActionKind.PROTOCOL, ActionKind.METADATA));
        }
        for (StoredFile part : segment.checkpointParts()) {
            search(part, ActionQuery.of(ActionKind.PROTOCOL));
            search(part, ActionQuery.of(ActionKind.METADATA));
        }
        if (protocol == null || metadata == null) {
            throw new TrinoException(DELTA_CLONE_BAD_LOG, "The log in %s has no %s action at version %s. Restore it from a backup"
                    .formatted(files.store().folder(), protocol == null ? "protocol" : "metaData", segment.version()));
        }
        Protocols.checkReadable(protocol, root);
        if (!metadata.formatProvider().equalsIgnoreCase("parquet")) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, "The table at %s keeps its data as %s. This connector reads only Parquet; convert the table".formatted(root, metadata.formatProvider()));
        }
        return define(protocol, metadata, root);
    }

    private static TableDefinition define(Protocol protocol, Metadata metadata, StoragePath root)
    {
        try (LogMemory.Reservation _ = LogMemory.reserve("the schema of " + root, metadata.schemaString().length())) {
            return new TableDefinition(protocol, metadata);
        }
    }

    private boolean isComplete()
    {
        return protocol != null && metadata != null;
    }

    private void searchChecksum(StoredFile file)
    {
        if (usesChecksums && !isComplete()) {
            files.readChecksum(file).ifPresent(checksum -> offer(checksum.protocol(), checksum.metadata()));
            tookChecksum = isComplete();
        }
    }

    private void search(StoredFile file, ActionQuery query)
    {
        if (isComplete()) {
            return;
        }
        if (files.cache().isSmall(file)) {
            // Where a commit repeats one of these, against the protocol, Spark takes the last
            files.readAll(file, query).reversed().forEach(this::offer);
            return;
        }
        try (Stream<Action> actions = files.read(file, query).stream()) {
            Iterator<Action> found = actions.limit(query.kinds().size()).iterator();
            while (!isComplete() && found.hasNext()) {
                offer(found.next());
            }
        }
    }

    // The search runs backwards, so the first of each kind is the one in force.
    private void offer(Action... actions)
    {
        for (Action action : actions) {
            if (action instanceof Protocol found && protocol == null) {
                protocol = found;
            }
            if (action instanceof Metadata found && metadata == null) {
                metadata = found;
            }
        }
    }
}
