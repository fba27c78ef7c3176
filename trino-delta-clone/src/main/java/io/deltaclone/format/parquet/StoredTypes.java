package io.deltaclone.format.parquet;

import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

import java.util.function.Function;

import static org.apache.parquet.schema.Type.Repetition.REPEATED;

/**
 * The Delta type that a Parquet type holds, whatever the table's schema says.
 */
final class StoredTypes
{
    private final Function<PrimitiveType, DeltaType> leaves;

    StoredTypes(Function<PrimitiveType, DeltaType> leaves)
    {
        this.leaves = leaves;
    }

    static DeltaStruct ofFields(GroupType group)
    {
        return new StoredTypes(StoredTypes::ofPrimitive).ofGroup(group);
    }

    static DeltaType ofField(Type field)
    {
        return new StoredTypes(StoredTypes::ofPrimitive).ofMember(field);
    }

    DeltaStruct ofGroup(GroupType group)
    {
        return new DeltaStruct(group.getFields().stream().map(field -> DeltaField.of(StoredNames.restore(field.getName()), ofMember(field))).toList());
    }

    private DeltaType ofMember(Type field)
    {
        return field.isRepetition(REPEATED) ? new ArrayOf(ofValue(field), true) : ofValue(field);
    }

    private DeltaType ofValue(Type type)
    {
        if (type.isPrimitive()) {
            return leaves.apply(type.asPrimitiveType());
        }
        GroupType group = type.asGroupType();
        LogicalTypeAnnotation annotation = group.getLogicalTypeAnnotation();
        if (annotation instanceof ListLogicalTypeAnnotation && wrapsRepeatedField(group)) {
            return new ArrayOf(repeatedFieldIsElement(group) ? ofValue(group.getType(0)) : ofMember(group.getType(0).asGroupType().getType(0)), true);
        }
        if ((annotation instanceof MapLogicalTypeAnnotation || annotation instanceof MapKeyValueTypeAnnotation) && wrapsEntries(group)) {
            GroupType entry = group.getType(0).asGroupType();
            return new MapOf(ofMember(entry.getType(0)), ofMember(entry.getType(1)), true);
        }
        return ofGroup(group);
    }

    static DeltaType ofPrimitive(PrimitiveType type)
    {
        LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
        if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
            return new Decimal(decimal.getPrecision(), decimal.getScale());
        }
        if (annotation instanceof IntLogicalTypeAnnotation integer) {
            return switch (integer.isSigned() ? integer.getBitWidth() : integer.getBitWidth() * 2) {
                case 8 -> Primitive.BYTE;
                case 16 -> Primitive.SHORT;
                case 32 -> Primitive.INTEGER;
                case 64 -> Primitive.LONG;
                default -> new Decimal(20, 0);
            };
        }
        if (annotation instanceof TimestampLogicalTypeAnnotation timestamp) {
            return timestamp.isAdjustedToUTC() ? Primitive.TIMESTAMP : Primitive.TIMESTAMP_NTZ;
        }
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> Primitive.BOOLEAN;
            case INT32 -> annotation instanceof DateLogicalTypeAnnotation ? Primitive.DATE : Primitive.INTEGER;
            case INT64 -> Primitive.LONG;
            case INT96 -> Primitive.TIMESTAMP;
            case FLOAT -> Primitive.FLOAT;
            case DOUBLE -> Primitive.DOUBLE;
            case BINARY, FIXED_LEN_BYTE_ARRAY -> switch (annotation) {
                case StringLogicalTypeAnnotation _, LogicalTypeAnnotation.EnumLogicalTypeAnnotation _, LogicalTypeAnnotation.JsonLogicalTypeAnnotation _ -> Primitive.STRING;
                case null, default -> Primitive.BINARY;
            };
        };
    }

    static boolean wrapsRepeatedField(GroupType group)
    {
        return group.getFieldCount() == 1 && group.getType(0).isRepetition(REPEATED);
    }

    static boolean wrapsEntries(GroupType group)
    {
        return wrapsRepeatedField(group) && !group.getType(0).isPrimitive() && group.getType(0).asGroupType().getFieldCount() == 2;
    }

    /**
     * Tells the two-level lists of old writers from standard ones, by the Parquet format's compatibility rules.
     */
    static boolean repeatedFieldIsElement(GroupType list)
    {
        Type repeated = list.getType(0);
        return repeated.isPrimitive()
                || repeated.asGroupType().getFieldCount() != 1
                || wrapsRepeatedField(repeated.asGroupType())
                || repeated.getName().equals("array")
                || repeated.getName().equals(list.getName() + "_tuple");
    }
}
