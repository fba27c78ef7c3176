package io.deltaclone.operation.source.parquet;

import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.type.Decimals;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Which types hold each other's values, and which of those changes every reader of Delta makes as it reads.
 */
final class Widening
{
    private static final List<DeltaType> INTEGERS = List.of(Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG);
    private static final List<Integer> INTEGER_DIGITS = List.of(3, 5, 10, 19);
    private static final Set<DeltaType> FLOATING = Set.of(Primitive.FLOAT, Primitive.DOUBLE);
    private static final Set<DeltaType> TIMESTAMPS = Set.of(Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ);
    private static final Set<DeltaType> BYTES = Set.of(Primitive.STRING, Primitive.BINARY);
    // Stands for an unsigned 64-bit integer too, which Spark reads as no other type
    private static final Decimal UNSIGNED_LONG = new Decimal(20, 0);

    private Widening() {}

    /**
     * The narrowest type for the values of both. A double counts as one for a bigint, whose values are then checked one by one:
     * pandas turns an integer column into that as soon as it has a null.
     */
    static Optional<DeltaType> common(DeltaType first, DeltaType second)
    {
        if (first.equals(second)) {
            return Optional.of(first);
        }
        List<DeltaType> both = List.of(first, second);
        if (INTEGERS.containsAll(both)) {
            return Optional.of(INTEGERS.indexOf(first) > INTEGERS.indexOf(second) ? first : second);
        }
        if (both.stream().allMatch(type -> INTEGERS.contains(type) || FLOATING.contains(type))) {
            return Optional.of(Primitive.DOUBLE);
        }
        if (both.contains(Primitive.DATE) && both.contains(Primitive.TIMESTAMP_NTZ)) {
            return Optional.of(Primitive.TIMESTAMP_NTZ);
        }
        if (asDecimal(first) instanceof Decimal left && asDecimal(second) instanceof Decimal right) {
            int scale = Math.max(left.scale(), right.scale());
            int precision = Math.max(left.precision() - left.scale(), right.precision() - right.scale()) + scale;
            return precision <= Decimals.MAX_PRECISION ? Optional.of(new Decimal(precision, scale)) : Optional.empty();
        }
        return Optional.empty();
    }

    static boolean holds(DeltaType table, DeltaType stored)
    {
        return common(table, stored).equals(Optional.of(table)) || lacksOnlyAnnotation(stored, table);
    }

    /**
     * Whether a file can stay as it is. Parquet's null type is stored as a 32-bit integer, and Spark reads it as one.
     */
    static boolean isReadAs(DeltaType stored, DeltaType table)
    {
        if (stored.equals(table) || lacksOnlyAnnotation(stored, table)) {
            return true;
        }
        return switch (stored) {
            case Primitive.VOID -> isReadAs(Primitive.INTEGER, table);
            case Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.FLOAT -> table instanceof Primitive && holds(table, stored);
            // At the same scale Spark pushes a filter down, and fails or misses rows if its constant is too long for the file's type
            case Decimal decimal when table instanceof Decimal wide -> decimal.scale() != wide.scale()
                    && !decimal.equals(UNSIGNED_LONG)
                    && holds(table, stored);
            default -> false;
        };
    }

    /**
     * Whether a bound of the stored type is spelled like one of the table's.
     */
    static boolean sharesBounds(DeltaType stored, DeltaType table)
    {
        return stored.equals(table)
                || INTEGERS.containsAll(List.of(stored, table))
                || (stored instanceof Decimal && table instanceof Decimal);
    }

    // Older writers, and Impala, leave it to the metastore to say what a physical type stands for.
    private static boolean lacksOnlyAnnotation(DeltaType stored, DeltaType declared)
    {
        return (stored == Primitive.INTEGER && INTEGERS.contains(declared))
                || (BYTES.contains(stored) && BYTES.contains(declared))
                || (TIMESTAMPS.contains(stored) && TIMESTAMPS.contains(declared));
    }

    private static DeltaType asDecimal(DeltaType type)
    {
        return INTEGERS.contains(type) ? new Decimal(INTEGER_DIGITS.get(INTEGERS.indexOf(type)), 0) : type;
    }
}
