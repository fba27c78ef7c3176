package io.deltaclone.model;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a query sees of one version of a table: a key, a text that may be the partition column, and up to three numbers.
 */
record Contents(String mapping, List<Column> columns, Multiset<List<Object>> rows)
{
    static final int KEY = 0;
    static final int TEXT = 1;
    static final int FIRST_NUMBER = 2;
    static final int MAX_COLUMNS = 5;

    /**
     * @param identity outlasts a rename. Without column mapping it is the name
     */
    record Column(String identity, String name, String type) {}

    Contents
    {
        columns = List.copyOf(columns);
        rows = ImmutableMultiset.copyOf(rows);
    }

    String name(int column)
    {
        return columns.get(column).name();
    }

    boolean mapped()
    {
        return !mapping.equals("none");
    }

    boolean hasSchemaOf(Contents other)
    {
        return mapping.equals(other.mapping) && columns.equals(other.columns);
    }

    /**
     * What a table holds once these contents have replaced its own. Column mapping can't be switched off again.
     */
    Contents replacing(Contents old)
    {
        return mapped() ? this : new Contents(old.mapping, columns, rows);
    }

    Contents withRows(Stream<List<Object>> newRows)
    {
        return new Contents(mapping, columns, HashMultiset.create(newRows.toList()));
    }

    Contents plus(Collection<List<Object>> more)
    {
        return withRows(Stream.concat(rows.stream(), more.stream()));
    }

    Contents withColumns(List<Column> newColumns)
    {
        List<String> identities = columns.stream().map(Column::identity).toList();
        int[] origins = newColumns.stream().mapToInt(column -> identities.indexOf(column.identity())).toArray();
        return new Contents(mapping, newColumns, HashMultiset.create(rows.stream().map(row -> Arrays.stream(origins).mapToObj(origin -> origin < 0 ? null : row.get(origin)).toList()).toList()));
    }

    Multiset<List<Object>> gainedSince(Contents base)
    {
        return Multisets.difference(rows, base.withColumns(columns).rows());
    }

    Multiset<List<Object>> lostSince(Contents base)
    {
        return Multisets.difference(base.withColumns(columns).rows(), rows);
    }
}
