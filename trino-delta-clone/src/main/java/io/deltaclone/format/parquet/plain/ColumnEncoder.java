package io.deltaclone.format.parquet.plain;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.List;

/**
 * Takes the values of one column, or of a field within it, a row at a time. Not thread-safe.
 */
public sealed interface ColumnEncoder
        permits LeafEncoder,
                RepeatedEncoder,
                StructEncoder
{
    /**
     * @param value one of Trino's native values; or an array of a struct's fields, a list's elements, or a map's keys and values in turn
     */
    void add(@Nullable Object value);

    /**
     * @param definitionLevel how many of the enclosing structs are not null in these rows
     */
    void addNulls(int definitionLevel, int rows);

    /**
     * Adds a page for each leaf, and starts anew.
     */
    void finish(PageCompressor compressor, List<EncodedPage> pages)
            throws IOException;
}
