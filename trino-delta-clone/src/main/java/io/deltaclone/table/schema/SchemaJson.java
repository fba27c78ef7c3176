package io.deltaclone.table.schema;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.DeltaType.Unknown;
import io.trino.spi.TrinoException;

import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LIMIT_EXCEEDED;

/**
 * The protocol's schema serialization format.
 */
public final class SchemaJson
{
    private static final int MAX_DEPTH = 100;
    // A column takes 11 tokens, or 15 with column mapping
    private static final int MAX_TOKENS = 3_000_000;
    private static final JsonMapper JSON = new JsonMapper(JsonFactory.builder().streamReadConstraints(StreamReadConstraints.builder().maxTokenCount(MAX_TOKENS).build()).build());
    private static final Pattern DECIMAL = Pattern.compile("decimal\\(\\s*(\\d{1,2})\\s*,\\s*(\\d{1,2})\\s*\\)");
    private static final Map<String, Primitive> PRIMITIVES = Maps.uniqueIndex(List.of(Primitive.values()), Primitive::deltaName);

    private SchemaJson() {}

    static DeltaStruct parseStruct(String json)
    {
        try {
            if (parse(JSON.readTree(json), 0) instanceof DeltaStruct struct) {
                return struct;
            }
        }
        catch (StreamConstraintsException _) {
            throw new TrinoException(DELTA_CLONE_LIMIT_EXCEEDED, "The table's schema is nested more than %s levels deep, or has more than %s JSON tokens. Flatten or split it with another engine".formatted(MAX_DEPTH, MAX_TOKENS));
        }
        catch (JsonProcessingException e) {
            throw invalid("it is not JSON: " + e.getOriginalMessage());
        }
        throw invalid("it is not a struct");
    }

    /**
     * Parses a type in its JSON form, as {@code delta.typeChanges} also names them.
     */
    public static DeltaType parse(JsonNode type)
    {
        return parse(type, 0);
    }

    private static DeltaType parse(JsonNode type, int depth)
    {
        if (depth > MAX_DEPTH) {
            throw new TrinoException(DELTA_CLONE_LIMIT_EXCEEDED, "The table's schema is nested more than %s levels deep. Flatten it with another engine".formatted(MAX_DEPTH));
        }
        if (type.isTextual()) {
            return parseName(type);
        }
        if (!type.path("type").isTextual()) {
            throw invalid("a field has no type");
        }
        return switch (type.path("type").asText()) {
            case "struct" -> parseFields(type.path("fields"), depth);
            case "array" -> new ArrayOf(parse(type.path("elementType"), depth + 1), type.path("containsNull").asBoolean(true));
            case "map" -> new MapOf(parse(type.path("keyType"), depth + 1), parse(type.path("valueType"), depth + 1), type.path("valueContainsNull").asBoolean(true));
            // Spark stores a user-defined type as its SQL type
            case "udt" -> type.has("sqlType") ? parse(type.path("sqlType"), depth + 1) : new Unknown(type.toString());
            default -> new Unknown(type.toString());
        };
    }

    private static DeltaType parseName(JsonNode type)
    {
        String name = type.asText();
        Matcher decimal = DECIMAL.matcher(name);
        if (decimal.matches()) {
            int precision = Integer.parseInt(decimal.group(1));
            int scale = Integer.parseInt(decimal.group(2));
            return precision >= 1 && precision <= 38 && scale <= precision ? new Decimal(precision, scale) : new Unknown(type.toString());
        }
        if (name.matches("(var)?char\\(\\s*\\d+\\s*\\)")) {
            return Primitive.STRING;
        }
        if (name.equals("decimal")) {
            return new Decimal(10, 0);
        }
        Primitive primitive = PRIMITIVES.get(name.equals("null") ? "void" : name);
        return primitive == null ? new Unknown(type.toString()) : primitive;
    }

    private static DeltaStruct parseFields(JsonNode fields, int depth)
    {
        if (!fields.isArray()) {
            throw invalid("a struct has no list of fields");
        }
        List<DeltaField> parsed = new ArrayList<>();
        for (JsonNode field : fields) {
            if (!field.path("name").isTextual()) {
                throw invalid("a field has no name");
            }
            parsed.add(new DeltaField(
                    field.path("name").asText(),
                    parse(field.path("type"), depth + 1),
                    field.path("nullable").asBoolean(true),
                    ImmutableMap.copyOf(field.path("metadata").properties())));
        }
        return new DeltaStruct(parsed);
    }

    public static JsonNode toNode(DeltaType type)
    {
        ObjectNode node = JSON.createObjectNode();
        return switch (type) {
            case Primitive primitive -> TextNode.valueOf(primitive.deltaName());
            case Decimal decimal -> TextNode.valueOf("decimal(" + decimal.precision() + "," + decimal.scale() + ")");
            case ArrayOf array -> node.put("type", "array")
                    .<ObjectNode>set("elementType", toNode(array.element()))
                    .put("containsNull", array.containsNull());
            case MapOf map -> node.put("type", "map")
                    .<ObjectNode>set("keyType", toNode(map.key()))
                    .<ObjectNode>set("valueType", toNode(map.value()))
                    .put("valueContainsNull", map.valueContainsNull());
            case DeltaStruct struct -> {
                ArrayNode fields = node.put("type", "struct").putArray("fields");
                for (DeltaField field : struct.fields()) {
                    fields.addObject()
                            .put("name", field.name())
                            .<ObjectNode>set("type", toNode(field.type()))
                            .put("nullable", field.nullable())
                            .putObject("metadata").setAll(field.metadata());
                }
                yield node;
            }
            case Unknown unknown -> {
                try {
                    yield JSON.readTree(unknown.json());
                }
                catch (JsonProcessingException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
    }

    private static TrinoException invalid(String reason)
    {
        return new TrinoException(DELTA_CLONE_BAD_LOG, "The schema in the table's log is damaged: %s. Restore the log from a backup, or read an earlier version".formatted(reason));
    }
}
