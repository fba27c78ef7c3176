package io.deltaclone.format.iceberg;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.SchemaJson;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

import static java.util.Locale.ENGLISH;

/**
 * An Iceberg schema in Delta's types, with the field ids as column mapping ids.
 */
public final class DeltaSchema
{
    private final IcebergSnapshot source;
    private final IntFunction<String> physicalNames;

    private DeltaSchema(IcebergSnapshot source, IntFunction<String> physicalNames)
    {
        this.source = source;
        this.physicalNames = physicalNames;
    }

    /**
     * @param physicalNames by field id
     */
    public static DeltaStruct of(IcebergSnapshot source, IntFunction<String> physicalNames)
    {
        return new DeltaSchema(source, physicalNames).struct(source.schema().asStruct(), true);
    }

    /**
     * The top-level columns, for access control. One that is nested, or of a type that Delta lacks, is given as text.
     */
    public static DeltaStruct columnsOf(Schema schema)
    {
        return new DeltaStruct(schema.columns().stream().map(column -> DeltaField.of(column.name(), primitive(column.type()).orElse(Primitive.STRING))).toList());
    }

    static Optional<DeltaType> primitive(Type type)
    {
        return Optional.ofNullable(switch (type.typeId()) {
            case BOOLEAN -> Primitive.BOOLEAN;
            case INTEGER -> Primitive.INTEGER;
            case LONG -> Primitive.LONG;
            case FLOAT -> Primitive.FLOAT;
            case DOUBLE -> Primitive.DOUBLE;
            case DATE -> Primitive.DATE;
            case TIMESTAMP -> ((Types.TimestampType) type).shouldAdjustToUTC() ? Primitive.TIMESTAMP : Primitive.TIMESTAMP_NTZ;
            case STRING -> Primitive.STRING;
            case FIXED, BINARY -> Primitive.BINARY;
            case DECIMAL -> new Decimal(((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
            case VARIANT -> Primitive.VARIANT;
            default -> null;
        });
    }

    // Spark takes NOT NULL below the top level for a constraint that it can't check, or that a null struct breaks.
    private DeltaStruct struct(Types.StructType struct, boolean topLevel)
    {
        Set<String> names = new HashSet<>();
        List<DeltaField> fields = new ArrayList<>();
        for (NestedField field : struct.fields()) {
            if (!names.add(field.name().toLowerCase(ENGLISH))) {
                throw source.table().notForDelta("column %s differs from another in letter case alone. Rename it".formatted(source.schema().findColumnName(field.fieldId())));
            }
            ArrayNode changes = JsonNodeFactory.instance.arrayNode();
            DeltaField converted = new DeltaField(field.name(), type(field, "", changes), field.isOptional() || !topLevel, Map.of())
                    .with(DeltaField.MAPPING_ID, IntNode.valueOf(field.fieldId()))
                    .with(DeltaField.PHYSICAL_NAME, TextNode.valueOf(physicalNames.apply(field.fieldId())));
            converted = field.doc() == null ? converted : converted.with(DeltaField.COMMENT, TextNode.valueOf(field.doc()));
            fields.add(changes.isEmpty() ? converted : converted.with(DeltaField.TYPE_CHANGES, changes));
        }
        return new DeltaStruct(fields);
    }

    /**
     * @param path leads from the enclosing struct's field to this element, key or value
     */
    private DeltaType type(NestedField field, String path, ArrayNode changes)
    {
        Function<NestedField, DeltaType> inner = child -> type(child, path.isEmpty() ? child.name() : path + "." + child.name(), changes);
        return switch (field.type()) {
            case Types.StructType struct -> struct(struct, false);
            case Types.ListType list -> new ArrayOf(inner.apply(list.fields().getFirst()), true);
            case Types.MapType map -> new MapOf(inner.apply(map.fields().getFirst()), inner.apply(map.fields().getLast()), true);
            default -> leaf(field, path, changes);
        };
    }

    private DeltaType leaf(NestedField field, String path, ArrayNode changes)
    {
        DeltaType type = primitive(field.type()).orElseThrow(() -> source.table().notForDelta(
                "column %s has type %s, which Delta lacks. Copy the table with that column cast to another type"
                        .formatted(source.schema().findColumnName(field.fieldId()), field.type())));
        // Older files keep the narrower type of a promoted column
        source.table().metadata().schemas().stream()
                .flatMap(schema -> Stream.ofNullable(schema.findType(field.fieldId())))
                .filter(other -> !other.equals(field.type()) && field.type().isPrimitiveType() && TypeUtil.isPromotionAllowed(other, field.type().asPrimitiveType()))
                .distinct()
                .flatMap(older -> primitive(older).stream())
                .forEach(older -> {
                    ObjectNode change = changes.addObject();
                    change.set("fromType", SchemaJson.toNode(older));
                    change.set("toType", SchemaJson.toNode(type));
                    if (!path.isEmpty()) {
                        change.put("fieldPath", path);
                    }
                });
        return type;
    }
}
