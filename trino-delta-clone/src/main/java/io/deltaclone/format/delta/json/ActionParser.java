package io.deltaclone.format.delta.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.airlift.slice.Slices;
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
import io.deltaclone.table.schema.DeltaStruct;
import org.jspecify.annotations.Nullable;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongBiFunction;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.lang.Math.toIntExact;

/**
 * Makes actions from their JSON. Unknown fields are ignored, as the protocol asks; a missing required one is an {@link IllegalArgumentException}.
 * So is a wrong type in a field that decides which rows are read or which files are kept.
 */
public final class ActionParser
{
    /**
     * A longer line is taken for damage, whatever it holds and however large the heap.
     */
    static final int MAX_LINE_BYTES = 64 << 20;

    // Schemas and statistics are single strings, so a real line has few values. A line of nothing but brackets would fill a heap with its tree
    private static final int MAX_LINE_TOKENS = 1_000_000;

    public static final JsonMapper JSON = new JsonMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder().maxStringLength(MAX_LINE_BYTES).maxTokenCount(MAX_LINE_TOKENS).build())
            // Escaped as a pair of surrogates, many characters beyond 16 bits read as other ones in delta-rs
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .build());

    private ActionParser() {}

    public static Action parse(ActionKind kind, JsonNode json)
    {
        checkArgument(json.isObject(), "the %s action is not an object", kind.key());
        return switch (kind) {
            case ADD -> new AddFile(
                    path(json),
                    partitionValues(json),
                    size(json, "size"),
                    json.path("modificationTime").asLong(),
                    dataChange(json),
                    optionalText(json, "stats").filter(stats -> !stats.isEmpty()).map(Slices::utf8Slice),
                    nullableMap(json.path("tags")),
                    deletionVector(json.path("deletionVector"), ActionParser::size),
                    rowIds(json),
                    optionalText(json, "clusteringProvider"));
            case REMOVE -> remove(json);
            case CHANGE_FILE -> new ChangeFile(path(json), partitionValues(json), size(json, "size"));
            case SIDECAR -> new Sidecar(path(json), size(json, "sizeInBytes"), json.path("modificationTime").asLong());
            case TRANSACTION -> new SetTransaction(text(json, "appId"), number(json, "version"), optionalNumber(json, "lastUpdated"));
            case DOMAIN -> new DomainMetadata(text(json, "domain"), optionalText(json, "configuration").orElse(""), json.path("removed").asBoolean());
            case COMMIT_INFO -> new CommitInfo((ObjectNode) json);
            case PROTOCOL -> new Protocol(
                    toIntExact(number(json, "minReaderVersion")),
                    toIntExact(number(json, "minWriterVersion")),
                    Set.copyOf(texts(json, "readerFeatures")),
                    Set.copyOf(texts(json, "writerFeatures")));
            case METADATA -> new Metadata(
                    text(json, "id"),
                    optionalText(json, "name"),
                    optionalText(json, "description"),
                    optionalText(json.path("format"), "provider").orElse("parquet"),
                    map(json.path("format").path("options")),
                    // Early writers made a first commit without a schema
                    json.hasNonNull("schemaString") ? text(json, "schemaString") : DeltaStruct.of().toJson(),
                    texts(json, "partitionColumns"),
                    map(scalars(json, "configuration", JsonNodeType.OBJECT)),
                    optionalNumber(json, "createdTime"));
        };
    }

    // Only the path and the vector's place say which file goes. Any other field that is malformed gets the value that is safe to act on.
    private static RemoveFile remove(JsonNode json)
    {
        JsonNode size = json.path("size");
        return new RemoveFile(
                path(json),
                // The file was removed no later than now, so a vacuum still keeps it for the whole retention
                ifWellFormed(() -> optionalNumber(json, "deletionTimestamp").orElse(0)).orElseGet(System::currentTimeMillis),
                dataChange(json),
                json.hasNonNull("partitionValues") ? ifWellFormed(() -> partitionValues(json)) : Optional.empty(),
                size.canConvertToLong() && size.asLong() >= 0 ? OptionalLong.of(size.asLong()) : OptionalLong.empty(),
                deletionVector(json.path("deletionVector"), ActionParser::countOrZero),
                ifWellFormed(() -> rowIds(json)).orElse(Optional.empty()));
    }

    private static long countOrZero(JsonNode json, String field)
    {
        return Math.clamp(json.path(field).asLong(), 0, Integer.MAX_VALUE);
    }

    private static <T> Optional<T> ifWellFormed(Supplier<T> field)
    {
        try {
            return Optional.of(field.get());
        }
        catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private static Optional<DeletionVector> deletionVector(JsonNode json, ToLongBiFunction<JsonNode, String> count)
    {
        if (json.isMissingNode() || json.isNull()) {
            return Optional.empty();
        }
        return Optional.of(new DeletionVector(
                text(json, "storageType"),
                text(json, "pathOrInlineDv"),
                json.hasNonNull("offset") ? OptionalInt.of(toIntExact(size(json, "offset"))) : OptionalInt.empty(),
                toIntExact(count.applyAsLong(json, "sizeInBytes")),
                count.applyAsLong(json, "cardinality")));
    }

    private static Optional<RowIds> rowIds(JsonNode json)
    {
        if (!json.hasNonNull("baseRowId")) {
            return Optional.empty();
        }
        return Optional.of(new RowIds(number(json, "baseRowId"), json.path("defaultRowCommitVersion").asLong()));
    }

    private static String path(JsonNode json)
    {
        String path = text(json, "path");
        checkArgument(!path.isEmpty(), "a path is empty");
        return path;
    }

    private static String text(JsonNode json, String field)
    {
        checkArgument(json.path(field).isTextual(), "the field %s is missing or not a string", field);
        return json.path(field).asText();
    }

    private static Optional<String> optionalText(JsonNode json, String field)
    {
        return Optional.ofNullable(json.path(field).textValue());
    }

    static long number(JsonNode json, String field)
    {
        checkArgument(json.path(field).canConvertToLong(), "the field %s is missing or not a number", field);
        return json.path(field).asLong();
    }

    static long size(JsonNode json, String field)
    {
        long size = number(json, field);
        checkArgument(size >= 0, "the field %s is negative", field);
        return size;
    }

    static OptionalLong optionalNumber(JsonNode json, String field)
    {
        return json.hasNonNull(field) ? OptionalLong.of(number(json, field)) : OptionalLong.empty();
    }

    private static boolean dataChange(JsonNode json)
    {
        return !json.path("dataChange").asText().equals("false");
    }

    private static Map<String, @Nullable String> partitionValues(JsonNode json)
    {
        return nullableMap(scalars(json, "partitionValues", JsonNodeType.OBJECT));
    }

    private static List<String> texts(JsonNode json, String field)
    {
        return scalars(json, field, JsonNodeType.ARRAY).valueStream().map(JsonNode::asText).toList();
    }

    private static JsonNode scalars(JsonNode json, String field, JsonNodeType container)
    {
        JsonNode values = json.path(field);
        checkArgument(values.isMissingNode() || values.isNull() || values.getNodeType() == container, "the field %s has the wrong type", field);
        for (JsonNode value : values) {
            checkArgument(value.isValueNode(), "the field %s holds something other than text", field);
        }
        return values;
    }

    private static Map<String, String> map(JsonNode object)
    {
        return object.propertyStream().filter(entry -> !entry.getValue().isNull()).collect(toImmutableMap(Map.Entry::getKey, entry -> entry.getValue().asText()));
    }

    private static Map<String, @Nullable String> nullableMap(JsonNode object)
    {
        if (object.isEmpty()) {
            return Collections.emptyMap();
        }
        Map<String, @Nullable String> map = new LinkedHashMap<>();
        object.forEachEntry((key, value) -> map.put(key, value.isNull() ? null : value.asText()));
        return Collections.unmodifiableMap(map);
    }
}
