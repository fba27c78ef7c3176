package io.deltaclone.format.parquet.writer;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.DeltaType.Unknown;
import io.deltaclone.table.schema.TrinoTypes;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.deltaclone.table.schema.DeltaType.Primitive.TIMESTAMP_NTZ;
import static org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit.MICROS;
import static org.apache.parquet.schema.Type.Repetition.OPTIONAL;
import static org.apache.parquet.schema.Type.Repetition.REPEATED;
import static org.apache.parquet.schema.Type.Repetition.REQUIRED;

/**
 * A Delta schema in Parquet's terms. Only map keys and the parts of a variant are required fields: NOT NULL is a rule of
 * the table, which can be dropped, and not of its files.
 */
public final class ParquetSchema
{
    private static final int MAX_INT32_DIGITS = 9;
    private static final int MAX_INT64_DIGITS = 18;

    private final ColumnMapping mapping;
    private final Map<List<String>, io.trino.spi.type.Type> leafTypes = new HashMap<>();
    private final MessageType message;

    public ParquetSchema(DeltaStruct schema, ColumnMapping mapping)
    {
        this.mapping = mapping;
        this.message = new MessageType("delta_schema", fields(schema, List.of()));
    }

    public MessageType message()
    {
        return message;
    }

    Map<List<String>, io.trino.spi.type.Type> leafTypes()
    {
        return leafTypes;
    }

    private List<Type> fields(DeltaStruct struct, List<String> path)
    {
        return struct.fields().stream()
                .filter(field -> StoredForm.isStored(field, struct))
                .map(field -> field(field, path))
                .toList();
    }

    private Type field(DeltaField field, List<String> parent)
    {
        String name = field.physicalName(mapping);
        Type type = convert(field.type(), OPTIONAL, append(parent, name), field, name);
        return mapping == ColumnMapping.NONE || field.mappingId().isEmpty() ? type : type.withId(field.mappingId().getAsInt());
    }

    /**
     * @param owner the nearest struct field, whose metadata holds the ids of the elements, keys and values within it
     * @param idKey this type's key among those ids
     */
    private Type convert(DeltaType type, Repetition repetition, List<String> path, DeltaField owner, String idKey)
    {
        String name = path.getLast();
        return switch (type) {
            case DeltaStruct struct -> new GroupType(repetition, name, fields(struct, path));
            case ArrayOf array -> Types.buildGroup(repetition)
                    .as(LogicalTypeAnnotation.listType())
                    .addField(new GroupType(REPEATED, "list", member(array.element(), OPTIONAL, append(path, "list", "element"), owner, idKey)))
                    .named(name);
            case MapOf map -> Types.buildGroup(repetition)
                    .as(LogicalTypeAnnotation.mapType())
                    .addField(new GroupType(
                            REPEATED,
                            "key_value",
                            member(map.key(), REQUIRED, append(path, "key_value", "key"), owner, idKey),
                            member(map.value(), OPTIONAL, append(path, "key_value", "value"), owner, idKey)))
                    .named(name);
            // Some readers take these two by position
            case Primitive.VARIANT -> new GroupType(repetition, name, leaf(Primitive.BINARY, REQUIRED, append(path, "value")), leaf(Primitive.BINARY, REQUIRED, append(path, "metadata")));
            case Primitive _, Decimal _, Unknown _ -> leaf(type, repetition, path);
        };
    }

    private Type member(DeltaType type, Repetition repetition, List<String> path, DeltaField owner, String parentIdKey)
    {
        String idKey = parentIdKey + "." + path.getLast();
        Type converted = convert(type, repetition, path, owner, idKey);
        JsonNode ids = owner.metadata().get(DeltaField.NESTED_MAPPING_IDS);
        return mapping == ColumnMapping.NONE || ids == null || !ids.has(idKey) ? converted : converted.withId(ids.get(idKey).asInt());
    }

    private Type leaf(DeltaType type, Repetition repetition, List<String> path)
    {
        leafTypes.put(path, TrinoTypes.toTrino(type));
        return (type instanceof Decimal decimal ? decimal(decimal, repetition) : primitive((Primitive) type, repetition)).named(path.getLast());
    }

    private static Types.PrimitiveBuilder<PrimitiveType> primitive(Primitive type, Repetition repetition)
    {
        return switch (type) {
            case BOOLEAN, VOID -> Types.primitive(PrimitiveTypeName.BOOLEAN, repetition);
            case BYTE -> Types.primitive(PrimitiveTypeName.INT32, repetition).as(LogicalTypeAnnotation.intType(8, true));
            case SHORT -> Types.primitive(PrimitiveTypeName.INT32, repetition).as(LogicalTypeAnnotation.intType(16, true));
            case INTEGER -> Types.primitive(PrimitiveTypeName.INT32, repetition);
            case LONG -> Types.primitive(PrimitiveTypeName.INT64, repetition);
            case FLOAT -> Types.primitive(PrimitiveTypeName.FLOAT, repetition);
            case DOUBLE -> Types.primitive(PrimitiveTypeName.DOUBLE, repetition);
            case STRING -> Types.primitive(PrimitiveTypeName.BINARY, repetition).as(LogicalTypeAnnotation.stringType());
            case BINARY -> Types.primitive(PrimitiveTypeName.BINARY, repetition);
            case DATE -> Types.primitive(PrimitiveTypeName.INT32, repetition).as(LogicalTypeAnnotation.dateType());
            case TIMESTAMP, TIMESTAMP_NTZ -> Types.primitive(PrimitiveTypeName.INT64, repetition).as(LogicalTypeAnnotation.timestampType(type == Primitive.TIMESTAMP, MICROS));
            case VARIANT -> throw new IllegalArgumentException("A variant is a group");
        };
    }

    private static Types.PrimitiveBuilder<PrimitiveType> decimal(Decimal type, Repetition repetition)
    {
        LogicalTypeAnnotation annotation = LogicalTypeAnnotation.decimalType(type.scale(), type.precision());
        if (type.precision() <= MAX_INT64_DIGITS) {
            return Types.primitive(type.precision() <= MAX_INT32_DIGITS ? PrimitiveTypeName.INT32 : PrimitiveTypeName.INT64, repetition).as(annotation);
        }
        int bytes = BigInteger.TEN.pow(type.precision()).bitLength() / Byte.SIZE + 1;
        return Types.primitive(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY, repetition).length(bytes).as(annotation);
    }

    private static List<String> append(List<String> path, String... names)
    {
        return ImmutableList.<String>builder().addAll(path).add(names).build();
    }
}
