package io.deltaclone.write;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.airlift.slice.Slice;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileRecords;
import io.deltaclone.write.common.Fragment.FileChange;
import io.deltaclone.write.common.Fragments;
import io.trino.spi.TrinoException;

import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * The actions for the files that have lost rows. They are made from the log's own adds, so that each remove repeats its add exactly.
 */
public final class FileChanges
{
    // Decimal bounds must come through digit for digit
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private FileChanges() {}

    public static void addActions(Supplier<Stream<AddFile>> liveFiles, Stream<FileChange> changed, long now, ActionSpool actions)
    {
        try (FileRecords changes = FileRecords.of("the changed files", changed, FileChanges::key, Fragments::toBytes);
                Stream<AddFile> files = changes.size() == 0 ? Stream.empty() : liveFiles.get()) {
            FileKeySet found = new FileKeySet();
            LongAdder entries = new LongAdder();
            files.forEach(file -> changes.find(FileKey.ofText(file.path())).ifPresent(record -> {
                FileChange change = (FileChange) Fragments.fromBytes(record);
                found.add(key(change));
                entries.increment();
                actions.add(file.remove(now, true));
                change.newVector().ifPresent(vector -> actions.add(withVector(file, vector, change.physicalRows())));
            }));
            // Two changes to a file would mean that two sinks each knew only some of its removed rows
            if (found.size() != changes.size() || entries.sum() != changes.size()) {
                throw new TrinoException(DELTA_CLONE_BAD_LOG, ("The statement changed %s files, but the log has %s live entries for them. "
                        + "Rewrite the table with ALTER TABLE ... EXECUTE optimize").formatted(changes.size(), entries.sum()));
            }
        }
    }

    private static FileKey key(FileChange change)
    {
        return FileKey.ofText(change.path());
    }

    private static AddFile withVector(AddFile file, DeletionVector vector, long physicalRows)
    {
        ObjectNode stats = file.stats().flatMap(FileChanges::parse).orElseGet(JSON::createObjectNode)
                .put("numRecords", physicalRows)
                .put("tightBounds", false);
        return file.withLocation(file.path(), Optional.of(vector)).withDataChange(true).withStats(Optional.of(utf8Slice(stats.toString())));
    }

    private static Optional<ObjectNode> parse(Slice stats)
    {
        try {
            return JSON.readTree(stats.toStringUtf8()) instanceof ObjectNode object ? Optional.of(object) : Optional.empty();
        }
        catch (JsonProcessingException _) {
            return Optional.empty();
        }
    }
}
