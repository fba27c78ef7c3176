package io.deltaclone.catalog.hive;

import io.trino.metastore.Column;
import io.trino.metastore.HiveType;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

import java.util.Map;
import java.util.Optional;

import static java.util.stream.Collectors.joining;

/**
 * The columns that a metastore lists for an Iceberg table. No Iceberg reader goes by them.
 */
final class HiveColumns
{
    private HiveColumns() {}

    static IcebergEntries.Description describe(TableMetadata table)
    {
        return new IcebergEntries.Description(
                table.schema().columns().stream().map(column -> new Column(column.name(), HiveType.valueOf(name(column.type())), Optional.empty(), Map.of())).toList(),
                Optional.ofNullable(table.properties().get("comment")));
    }

    private static String name(Type type)
    {
        return switch (type) {
            case Types.BooleanType _, Types.IntegerType _, Types.FloatType _, Types.DoubleType _, Types.DateType _ -> type.toString();
            case Types.LongType _ -> "bigint";
            case Types.TimestampType _, Types.TimestampNanoType _ -> "timestamp";
            case Types.FixedType _, Types.BinaryType _ -> "binary";
            case Types.DecimalType decimal -> "decimal(%s,%s)".formatted(decimal.precision(), decimal.scale());
            case Types.ListType list -> "array<%s>".formatted(name(list.elementType()));
            case Types.MapType map -> "map<%s,%s>".formatted(name(map.keyType()), name(map.valueType()));
            case Types.StructType struct when !struct.fields().isEmpty() -> struct.fields().stream()
                    .map(field -> field.name().replaceAll("\\W", "_") + ":" + name(field.type()))
                    .collect(joining(",", "struct<", ">"));
            default -> "string";
        };
    }
}
