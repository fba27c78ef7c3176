package io.deltaclone.table.schema;

import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.DeltaType.Unknown;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import io.trino.spi.type.VariantType;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.DateType.DATE;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.TinyintType.TINYINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * Delta's types as Trino's, and back.
 */
public final class TrinoTypes
{
    private static final TypeOperators OPERATORS = new TypeOperators();

    private TrinoTypes() {}

    public static Type toTrino(DeltaType type)
    {
        return switch (type) {
            case Primitive primitive -> toTrino(primitive);
            case Decimal decimal -> DecimalType.createDecimalType(decimal.precision(), decimal.scale());
            case ArrayOf array -> new ArrayType(toTrino(array.element()));
            case MapOf map -> new MapType(toTrino(map.key()), toTrino(map.value()), OPERATORS);
            case DeltaStruct struct when struct.fields().isEmpty() -> throw unsupported("struct without fields");
            case DeltaStruct struct -> RowType.from(struct.fields().stream().map(field -> RowType.field(field.name(), toTrino(field.type()))).toList());
            case Unknown unknown -> throw unsupported(unknown.json());
        };
    }

    private static Type toTrino(Primitive primitive)
    {
        return switch (primitive) {
            // Trino's tables can't have a column without a type, so an always-null one takes the smallest
            case BOOLEAN, VOID -> BOOLEAN;
            case BYTE -> TINYINT;
            case SHORT -> SMALLINT;
            case INTEGER -> INTEGER;
            case LONG -> BIGINT;
            case FLOAT -> REAL;
            case DOUBLE -> DOUBLE;
            case STRING -> VARCHAR;
            case BINARY -> VARBINARY;
            case DATE -> DATE;
            case TIMESTAMP -> TIMESTAMP_TZ_MICROS;
            case TIMESTAMP_NTZ -> TIMESTAMP_MICROS;
            case VARIANT -> VariantType.VARIANT;
        };
    }

    /**
     * The Delta type that stores a Trino type. It may read back wider: {@code varchar(3)} as {@code varchar}, {@code timestamp(3)} as {@code timestamp(6)}.
     */
    public static DeltaType toDelta(Type type)
    {
        return switch (type) {
            case BooleanType _ -> Primitive.BOOLEAN;
            case TinyintType _ -> Primitive.BYTE;
            case SmallintType _ -> Primitive.SHORT;
            case IntegerType _ -> Primitive.INTEGER;
            case BigintType _ -> Primitive.LONG;
            case RealType _ -> Primitive.FLOAT;
            case DoubleType _ -> Primitive.DOUBLE;
            case VarcharType _, CharType _ -> Primitive.STRING;
            case VarbinaryType _ -> Primitive.BINARY;
            case DateType _ -> Primitive.DATE;
            case TimestampWithTimeZoneType _ -> Primitive.TIMESTAMP;
            case TimestampType _ -> Primitive.TIMESTAMP_NTZ;
            case VariantType _ -> Primitive.VARIANT;
            case DecimalType decimal -> new Decimal(decimal.getPrecision(), decimal.getScale());
            case ArrayType array -> new ArrayOf(toDelta(array.getElementType()), true);
            case MapType map -> new MapOf(toDelta(map.getKeyType()), toDelta(map.getValueType()), true);
            case RowType row -> toDelta(row);
            default -> throw new TrinoException(NOT_SUPPORTED, "Unsupported type: %s. Delta has no such type; cast it, for example to varchar".formatted(type.getDisplayName()));
        };
    }

    private static DeltaStruct toDelta(RowType row)
    {
        Set<String> names = new HashSet<>();
        List<DeltaField> fields = new ArrayList<>();
        for (RowType.Field field : row.getFields()) {
            String name = field.getName()
                    .orElseThrow(() -> new TrinoException(NOT_SUPPORTED, "Row type field does not have a name: %s. Cast it to a row with named fields".formatted(row.getDisplayName())));
            if (!names.add(name.toLowerCase(ENGLISH))) {
                throw new TrinoException(StandardErrorCode.DUPLICATE_COLUMN_NAME, "Field name '%s' specified more than once".formatted(name.toLowerCase(ENGLISH)));
            }
            fields.add(DeltaField.of(name, toDelta(field.getType())));
        }
        return new DeltaStruct(fields);
    }

    private static TrinoException unsupported(String type)
    {
        return new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("The table has a column of type %s, which this connector can't read. "
                + "Convert the column with the engine that wrote it").formatted(type));
    }
}
