package io.deltaclone.write.expression.term;

/**
 * The SQL in which a table's constraints and generated columns are written. The log does not record it, and one text can be valid
 * in both with two meanings: to delta-rs {@code "State"} is a column and {@code 1 / 2} is 0.
 */
public enum Dialect
{
    UNKNOWN,
    SPARK,
    DELTA_RS;

    public static final String SESSION_PROPERTY = "expression_dialect";
}
