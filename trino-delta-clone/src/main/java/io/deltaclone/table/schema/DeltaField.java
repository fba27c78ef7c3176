package io.deltaclone.table.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A column or a field of a struct. Treat the values in {@code metadata} as immutable.
 */
public record DeltaField(String name, DeltaType type, boolean nullable, Map<String, JsonNode> metadata)
{
    public static final String COMMENT = "comment";
    public static final String MAPPING_ID = "delta.columnMapping.id";
    public static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";
    public static final String NESTED_MAPPING_IDS = "delta.columnMapping.nested.ids";
    public static final String TYPE_CHANGES = "delta.typeChanges";
    public static final String INVARIANTS = "delta.invariants";
    public static final String GENERATION_EXPRESSION = "delta.generationExpression";
    public static final String CURRENT_DEFAULT = "CURRENT_DEFAULT";
    public static final String IDENTITY_START = "delta.identity.start";
    public static final String IDENTITY_STEP = "delta.identity.step";
    public static final String IDENTITY_HIGH_WATER_MARK = "delta.identity.highWaterMark";
    public static final String IDENTITY_ALLOW_EXPLICIT_INSERT = "delta.identity.allowExplicitInsert";
    public static final String COLLATIONS = "__COLLATIONS";
    // Spark keeps the whole declared type of a column here when there is a char or varchar in it
    public static final String DECLARED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";

    public DeltaField
    {
        metadata = ImmutableMap.copyOf(metadata);
    }

    /**
     * A nullable field without metadata.
     */
    public static DeltaField of(String name, DeltaType type)
    {
        return new DeltaField(name, type, true, Map.of());
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static DeltaField fromJson(String json)
    {
        return SchemaJson.parseStruct(json).fields().getFirst();
    }

    @JsonValue
    public String toJson()
    {
        return DeltaStruct.of(this).toJson();
    }

    /**
     * The name in data files, statistics and partition values.
     */
    public String physicalName(ColumnMapping mapping)
    {
        return mapping == ColumnMapping.NONE ? name : text(PHYSICAL_NAME).orElse(name);
    }

    public OptionalInt mappingId()
    {
        JsonNode id = metadata.get(MAPPING_ID);
        return id == null ? OptionalInt.empty() : OptionalInt.of(id.asInt());
    }

    public boolean isGeneratedOrIdentity()
    {
        return metadata.containsKey(GENERATION_EXPRESSION) || metadata.containsKey(IDENTITY_START);
    }

    public Optional<String> comment()
    {
        return text(COMMENT);
    }

    public Optional<String> text(String key)
    {
        return Optional.ofNullable(metadata.get(key)).filter(value -> !value.isNull()).map(JsonNode::asText);
    }

    public DeltaField withName(String name)
    {
        return new DeltaField(name, type, nullable, metadata);
    }

    public DeltaField withType(DeltaType type)
    {
        return new DeltaField(name, type, nullable, metadata);
    }

    public DeltaField withNullable(boolean nullable)
    {
        return new DeltaField(name, type, nullable, metadata);
    }

    public DeltaField with(String key, JsonNode value)
    {
        return new DeltaField(name, type, nullable, ImmutableMap.<String, JsonNode>builder().putAll(metadata).put(key, value).buildKeepingLast());
    }

    public DeltaField without(String key)
    {
        return new DeltaField(name, type, nullable, Maps.filterKeys(metadata, other -> !key.equals(other)));
    }
}
