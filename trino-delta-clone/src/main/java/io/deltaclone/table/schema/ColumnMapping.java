package io.deltaclone.table.schema;

/**
 * How a table's columns are found in its data files.
 */
public enum ColumnMapping
{
    NONE,
    NAME,
    ID,
}
