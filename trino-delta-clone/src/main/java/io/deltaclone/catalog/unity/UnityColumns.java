package io.deltaclone.catalog.unity;

import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.SchemaJson;
import io.unitycatalog.client.model.ColumnInfo;
import io.unitycatalog.client.model.ColumnTypeName;

import java.util.List;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;

/**
 * A table's columns as its entry in Unity Catalog shows them to other tools.
 */
final class UnityColumns
{
    private UnityColumns() {}

    static List<ColumnInfo> of(TableDefinition table)
    {
        List<DeltaField> fields = table.schema().fields();
        return IntStream.range(0, fields.size())
                .mapToObj(position -> column(fields.get(position), table.partitionFields().indexOf(fields.get(position)))
                        .position(position))
                .toList();
    }

    private static ColumnInfo column(DeltaField field, int partitionIndex)
    {
        ColumnInfo column = new ColumnInfo()
                .name(field.name())
                .typeName(typeName(field.type()))
                .typeText(typeText(field.type()))
                .typeJson(SchemaJson.toNode(DeltaStruct.of(field)).at("/fields/0").toString())
                .nullable(field.nullable());
        field.comment().ifPresent(column::comment);
        if (partitionIndex >= 0) {
            column.partitionIndex(partitionIndex);
        }
        if (field.type() instanceof DeltaType.Decimal(int precision, int scale)) {
            column.typePrecision(precision).typeScale(scale);
        }
        return column;
    }

    private static ColumnTypeName typeName(DeltaType type)
    {
        return switch (type) {
            case Primitive.INTEGER -> ColumnTypeName.INT;
            case Primitive.VOID -> ColumnTypeName.NULL;
            case Primitive primitive -> ColumnTypeName.valueOf(primitive.name());
            case DeltaType.Decimal _ -> ColumnTypeName.DECIMAL;
            case DeltaType.ArrayOf _ -> ColumnTypeName.ARRAY;
            case DeltaType.MapOf _ -> ColumnTypeName.MAP;
            case DeltaStruct _ -> ColumnTypeName.STRUCT;
            case DeltaType.Unknown _ -> ColumnTypeName.USER_DEFINED_TYPE;
        };
    }

    // In Spark's SQL.
    private static String typeText(DeltaType type)
    {
        return switch (type) {
            case Primitive.BYTE -> "tinyint";
            case Primitive.SHORT -> "smallint";
            case Primitive.INTEGER -> "int";
            case Primitive.LONG -> "bigint";
            case Primitive primitive -> primitive.deltaName();
            case DeltaType.Decimal decimal -> "decimal(%s,%s)".formatted(decimal.precision(), decimal.scale());
            case DeltaType.ArrayOf array -> "array<%s>".formatted(typeText(array.element()));
            case DeltaType.MapOf map -> "map<%s,%s>".formatted(typeText(map.key()), typeText(map.value()));
            case DeltaStruct struct -> struct.fields().stream()
                    .map(field -> quoted(field.name()) + ":" + typeText(field.type()))
                    .collect(joining(",", "struct<", ">"));
            case DeltaType.Unknown unknown -> unknown.json();
        };
    }

    private static String quoted(String name)
    {
        return name.matches("[A-Za-z_]\\w*") ? name : "`" + name.replace("`", "``") + "`";
    }
}
