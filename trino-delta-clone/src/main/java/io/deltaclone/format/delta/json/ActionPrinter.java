package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.JsonNode;
import io.airlift.slice.Slice;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.action.CommitInfo;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.action.RowIds;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.action.Sidecar;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Writes an action's JSON object.
 */
public final class ActionPrinter
{
    // Encoded once, since a commit may hold millions of adds
    private static final SerializedString PATH = new SerializedString("path");
    private static final SerializedString SIZE = new SerializedString("size");
    private static final SerializedString MODIFICATION_TIME = new SerializedString("modificationTime");
    private static final SerializedString DATA_CHANGE = new SerializedString("dataChange");
    private static final SerializedString STATS = new SerializedString("stats");

    private final JsonGenerator json;

    public ActionPrinter(JsonGenerator json)
    {
        this.json = json;
    }

    public void print(Action action)
            throws IOException
    {
        json.writeStartObject();
        switch (action) {
            case AddFile add -> print(add);
            case RemoveFile remove -> print(remove);
            case Metadata metadata -> print(metadata);
            case Protocol protocol -> print(protocol);
            case ChangeFile change -> {
                json.writeStringField("path", change.path());
                map("partitionValues", change.partitionValues());
                json.writeNumberField("size", change.size());
                json.writeBooleanField("dataChange", false);
            }
            case SetTransaction transaction -> {
                json.writeStringField("appId", transaction.appId());
                json.writeNumberField("version", transaction.version());
                number("lastUpdated", transaction.lastUpdated());
            }
            case DomainMetadata domain -> {
                json.writeStringField("domain", domain.domain());
                json.writeStringField("configuration", domain.configuration());
                json.writeBooleanField("removed", domain.removed());
            }
            case CommitInfo info -> {
                for (Map.Entry<String, JsonNode> field : info.json().properties()) {
                    json.writeObjectField(field.getKey(), field.getValue());
                }
            }
            case Sidecar _ -> throw new IllegalArgumentException("Our checkpoints have no sidecars");
        }
        json.writeEndObject();
    }

    private void print(AddFile add)
            throws IOException
    {
        json.writeFieldName(PATH);
        json.writeString(add.path());
        map("partitionValues", add.partitionValues());
        json.writeFieldName(SIZE);
        json.writeNumber(add.size());
        json.writeFieldName(MODIFICATION_TIME);
        json.writeNumber(add.modificationTime());
        json.writeFieldName(DATA_CHANGE);
        json.writeBoolean(add.dataChange());
        if (add.stats().isPresent()) {
            json.writeFieldName(STATS);
            Slice stats = add.stats().get();
            json.writeUTF8String(stats.byteArray(), stats.byteArrayOffset(), stats.length());
        }
        if (!add.tags().isEmpty()) {
            map("tags", add.tags());
        }
        deletionVector(add.deletionVector());
        rowIds(add.rowIds());
        text("clusteringProvider", add.clusteringProvider());
    }

    private void print(RemoveFile remove)
            throws IOException
    {
        json.writeStringField("path", remove.path());
        json.writeNumberField("deletionTimestamp", remove.deletionTimestamp());
        json.writeBooleanField("dataChange", remove.dataChange());
        json.writeBooleanField("extendedFileMetadata", remove.partitionValues().isPresent() && remove.size().isPresent());
        if (remove.partitionValues().isPresent()) {
            map("partitionValues", remove.partitionValues().get());
        }
        number("size", remove.size());
        deletionVector(remove.deletionVector());
        rowIds(remove.rowIds());
    }

    private void print(Metadata metadata)
            throws IOException
    {
        json.writeStringField("id", metadata.id());
        text("name", metadata.name());
        text("description", metadata.description());
        json.writeObjectFieldStart("format");
        json.writeStringField("provider", metadata.formatProvider());
        map("options", metadata.formatOptions());
        json.writeEndObject();
        json.writeStringField("schemaString", metadata.schemaString());
        list("partitionColumns", metadata.partitionColumns());
        map("configuration", metadata.configuration());
        number("createdTime", metadata.createdTime());
    }

    private void print(Protocol protocol)
            throws IOException
    {
        json.writeNumberField("minReaderVersion", protocol.minReaderVersion());
        json.writeNumberField("minWriterVersion", protocol.minWriterVersion());
        if (protocol.minReaderVersion() >= Protocol.READER_FEATURES_VERSION) {
            list("readerFeatures", protocol.readerFeatures());
        }
        if (protocol.minWriterVersion() >= Protocol.WRITER_FEATURES_VERSION) {
            list("writerFeatures", protocol.writerFeatures());
        }
    }

    private void deletionVector(Optional<DeletionVector> optional)
            throws IOException
    {
        if (optional.isEmpty()) {
            return;
        }
        DeletionVector vector = optional.get();
        json.writeObjectFieldStart("deletionVector");
        json.writeStringField("storageType", vector.storageType());
        json.writeStringField("pathOrInlineDv", vector.pathOrInlineDv());
        if (vector.offset().isPresent()) {
            json.writeNumberField("offset", vector.offset().getAsInt());
        }
        json.writeNumberField("sizeInBytes", vector.sizeInBytes());
        json.writeNumberField("cardinality", vector.cardinality());
        json.writeEndObject();
    }

    private void rowIds(Optional<RowIds> rowIds)
            throws IOException
    {
        if (rowIds.isPresent()) {
            json.writeNumberField("baseRowId", rowIds.get().baseRowId());
            json.writeNumberField("defaultRowCommitVersion", rowIds.get().defaultRowCommitVersion());
        }
    }

    private void text(String name, Optional<String> value)
            throws IOException
    {
        if (value.isPresent()) {
            json.writeStringField(name, value.get());
        }
    }

    private void number(String name, OptionalLong value)
            throws IOException
    {
        if (value.isPresent()) {
            json.writeNumberField(name, value.getAsLong());
        }
    }

    private void list(String name, Collection<String> values)
            throws IOException
    {
        json.writeArrayFieldStart(name);
        for (String value : values) {
            json.writeString(value);
        }
        json.writeEndArray();
    }

    private void map(String name, Map<String, ? extends @Nullable String> values)
            throws IOException
    {
        json.writeObjectFieldStart(name);
        for (Map.Entry<String, ? extends @Nullable String> entry : values.entrySet()) {
            json.writeStringField(entry.getKey(), entry.getValue());
        }
        json.writeEndObject();
    }
}
