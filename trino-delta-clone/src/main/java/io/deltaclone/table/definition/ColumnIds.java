package io.deltaclone.table.definition;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

import static java.lang.Math.toIntExact;
import static java.util.UUID.randomUUID;

/**
 * Hands out column mapping ids and physical names. An id is never used twice in a table's life.
 */
public final class ColumnIds
{
    private final boolean keepingNames;
    private final boolean withNestedIds;
    private int lastId;

    private ColumnIds(Metadata metadata, boolean keepingNames)
    {
        this.keepingNames = keepingNames;
        this.withNestedIds = TableSetting.ICEBERG_COMPAT_V2.in(metadata.configuration());
        this.lastId = highest(metadata);
    }

    /**
     * Completes the fields that are new to a table. Without column mapping nothing changes.
     */
    public static Metadata assign(Metadata metadata)
    {
        return new ColumnIds(metadata, false).complete(metadata);
    }

    /**
     * For a table that has just switched mapping on: its files hold the columns under their present names.
     */
    static Metadata assignKeepingNames(Metadata metadata)
    {
        return new ColumnIds(metadata, true).complete(metadata);
    }

    public static int highest(Metadata metadata)
    {
        int inSchema = DeltaStruct.fromJson(metadata.schemaString()).allFields().mapToInt(field -> field.mappingId().orElse(0)).max().orElse(0);
        return Math.max(inSchema, toIntExact(TableSetting.HIGHEST_COLUMN_ID.in(metadata.configuration())));
    }

    private Metadata complete(Metadata metadata)
    {
        if (TableSetting.COLUMN_MAPPING.in(metadata.configuration()) == ColumnMapping.NONE) {
            return metadata;
        }
        DeltaStruct schema = complete(DeltaStruct.fromJson(metadata.schemaString()));
        Map<String, String> properties = new HashMap<>(metadata.configuration());
        properties.put(TableSetting.MAX_COLUMN_ID, Integer.toString(lastId));
        return metadata.withSchema(schema, metadata.partitionColumns()).withConfiguration(properties);
    }

    private DeltaStruct complete(DeltaStruct struct)
    {
        return new DeltaStruct(struct.fields().stream().map(this::complete).toList());
    }

    private DeltaField complete(DeltaField original)
    {
        DeltaField field = original;
        // An unmapped table may carry ids and names from the table that it was copied from; its files don't have them
        if (keepingNames || field.mappingId().isEmpty()) {
            field = field.with(DeltaField.MAPPING_ID, IntNode.valueOf(++lastId));
        }
        if (keepingNames || field.text(DeltaField.PHYSICAL_NAME).isEmpty()) {
            field = field.with(DeltaField.PHYSICAL_NAME, TextNode.valueOf(keepingNames ? field.name() : "col-" + randomUUID()));
        }
        ObjectNode nestedIds = JsonNodeFactory.instance.objectNode();
        boolean lacksNestedIds = withNestedIds && !field.metadata().containsKey(DeltaField.NESTED_MAPPING_IDS);
        Consumer<String> nested = path -> {
            if (lacksNestedIds) {
                nestedIds.put(path, ++lastId);
            }
        };
        field = field.withType(complete(field.type(), field.physicalName(ColumnMapping.NAME), nested));
        return nestedIds.isEmpty() ? field : field.with(DeltaField.NESTED_MAPPING_IDS, nestedIds);
    }

    private DeltaType complete(DeltaType type, String path, Consumer<String> nested)
    {
        return switch (type) {
            case DeltaStruct struct -> complete(struct);
            case ArrayOf array -> new ArrayOf(completeNested(array.element(), path + ".element", nested), array.containsNull());
            case MapOf map -> new MapOf(completeNested(map.key(), path + ".key", nested), completeNested(map.value(), path + ".value", nested), map.valueContainsNull());
            default -> type;
        };
    }

    private DeltaType completeNested(DeltaType type, String path, Consumer<String> nested)
    {
        nested.accept(path);
        return complete(type, path, nested);
    }
}
