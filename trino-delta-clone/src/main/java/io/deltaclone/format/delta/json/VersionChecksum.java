package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.file.FileTotals;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * A version's {@code .crc} file. It saves work and shows when a commit has lost lines. One that can't be parsed counts as absent.
 */
public record VersionChecksum(Protocol protocol, Metadata metadata, LiveTotals live, OptionalLong inCommitTimestamp)
{
    private static final String VECTORS = "numDeletionVectorsOpt";
    private static final String DELETED_ROWS = "numDeletedRecordsOpt";

    public static Optional<VersionChecksum> read(LogStore store, StoredFile file)
    {
        if (file.size() > LogMemory.MAX_ACTION_BYTES) {
            return Optional.empty();
        }
        try (LogMemory.Reservation _ = LogMemory.reserve(file.path(), file.size());
                InputStream input = store.open(file).newStream()) {
            JsonNode json = ActionParser.JSON.readTree(input);
            // A commit may leave these out, but here that would pass for a table without columns, partitions or properties
            if (!Stream.of("schemaString", "partitionColumns", "configuration").allMatch(json.path("metadata")::hasNonNull)) {
                return Optional.empty();
            }
            return Optional.of(new VersionChecksum(
                    (Protocol) ActionParser.parse(ActionKind.PROTOCOL, json.path("protocol")),
                    (Metadata) ActionParser.parse(ActionKind.METADATA, json.path("metadata")),
                    new LiveTotals(
                            new FileTotals(ActionParser.size(json, "numFiles"), ActionParser.size(json, "tableSizeBytes")),
                            json.hasNonNull(VECTORS) && json.hasNonNull(DELETED_ROWS)
                                    ? Optional.of(new VectorTotals(ActionParser.size(json, VECTORS), ActionParser.size(json, DELETED_ROWS)))
                                    : Optional.empty()),
                    ActionParser.optionalNumber(json, "inCommitTimestampOpt")));
        }
        catch (IOException | IllegalArgumentException | ArithmeticException _) {
            return Optional.empty();
        }
    }

    public void write(LogStore store, long version)
            throws IOException
    {
        try (StagedFile file = store.stage(LogNames.checksum(version))) {
            try (JsonGenerator json = ActionParser.JSON.createGenerator(file.output())) {
                json.writeStartObject();
                json.writeNumberField("tableSizeBytes", live.files().bytes());
                json.writeNumberField("numFiles", live.files().files());
                if (live.vectors().isPresent()) {
                    json.writeNumberField(DELETED_ROWS, live.vectors().get().deletedRows());
                    json.writeNumberField(VECTORS, live.vectors().get().vectors());
                }
                json.writeNumberField("numMetadata", 1);
                json.writeNumberField("numProtocol", 1);
                if (inCommitTimestamp.isPresent()) {
                    json.writeNumberField("inCommitTimestampOpt", inCommitTimestamp.getAsLong());
                }
                json.writeFieldName("metadata");
                new ActionPrinter(json).print(metadata);
                json.writeFieldName("protocol");
                new ActionPrinter(json).print(protocol);
                json.writeEndObject();
                json.writeRaw('\n');
            }
            file.publishIfAbsent();
        }
    }
}
