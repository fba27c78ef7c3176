package io.deltaclone.table.value;

import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;

import java.math.BigDecimal;
import java.util.Set;

/**
 * The statistics that some writer is known to get wrong. A log does not say who wrote a file's statistics, so they are told by their look.
 */
public final class WriterFaults
{
    /**
     * A double keeps any number of up to this many digits.
     */
    static final int DIGITS_KEPT_BY_A_DOUBLE = 15;

    private static final int DIGITS_OF_A_PRINTED_DOUBLE = 17;
    private static final BigDecimal ROUNDING_SHARE = BigDecimal.ONE.movePointLeft(DIGITS_KEPT_BY_A_DOUBLE - 1);
    private static final BigDecimal LEAST_LONG = BigDecimal.valueOf(Long.MIN_VALUE);
    private static final BigDecimal GREATEST_LONG = BigDecimal.valueOf(Long.MAX_VALUE);
    private static final Set<String> NAMES_WITHIN_COLLECTIONS = Set.of("item", "key", "keys", "value", "values");

    private WriterFaults() {}

    /**
     * delta-rs forces the bounds of a decimal without a fraction into 64 bits.
     */
    static boolean mayBeClamped(BigDecimal bound)
    {
        return bound.compareTo(GREATEST_LONG) == 0 || bound.compareTo(LEAST_LONG) == 0;
    }

    /**
     * delta-rs passes the bounds of decimals through a double. An exact writer gives every digit of the scale,
     * which for a large value is more than the text of a double has.
     */
    static boolean mayBeRounded(Decimal type, BigDecimal bound)
    {
        if (bound.signum() == 0 || bound.precision() - bound.scale() + type.scale() <= DIGITS_KEPT_BY_A_DOUBLE) {
            return false;
        }
        // A checkpoint's typed statistics pad a rounded bound with zeros
        return bound.stripTrailingZeros().precision() <= DIGITS_OF_A_PRINTED_DOUBLE
                || (bound.scale() == 0 && new BigDecimal(bound.doubleValue()).compareTo(bound) == 0);
    }

    /**
     * How far the true value may lie from a bound that has been through a double.
     */
    public static BigDecimal roundingError(BigDecimal bound)
    {
        return bound.abs().multiply(ROUNDING_SHARE);
    }

    /**
     * delta-rs counts the nulls within a list or a map under Parquet's name for its elements, keys or values. That count then takes
     * the place of the one for a top-level column of the same name.
     */
    public static boolean mayMiscountNulls(DeltaStruct schema, String physicalName)
    {
        return NAMES_WITHIN_COLLECTIONS.contains(physicalName) && schema.fields().stream()
                .map(DeltaField::type)
                .anyMatch(type -> type instanceof DeltaType.ArrayOf || type instanceof DeltaType.MapOf);
    }
}
