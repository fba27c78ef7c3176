package io.deltaclone.model.merge;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;

import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMultiset.toImmutableMultiset;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * One version of a table. It knows nothing of files.
 */
record State(Set<String> columns, Multiset<Row> rows)
{
    static final String CHANGE_TYPE = "_change_type";

    State
    {
        columns = ImmutableSortedSet.copyOf(columns);
        rows = ImmutableMultiset.copyOf(rows);
    }

    State withRows(Stream<Row> newRows)
    {
        return new State(columns, newRows.collect(toImmutableMultiset()));
    }

    Multiset<Row> rowsOf(Object key)
    {
        return Multisets.filter(rows, row -> row.key().equals(key));
    }

    /**
     * The net rows, each with its {@code _change_type}.
     */
    Multiset<Row> changesSince(State base)
    {
        return Stream.concat(
                        Multisets.difference(rows, base.rows).stream().map(row -> row.with(CHANGE_TYPE, "insert")),
                        Multisets.difference(base.rows, rows).stream().map(row -> row.with(CHANGE_TYPE, "delete")))
                .collect(toImmutableMultiset());
    }

    Set<Object> keysChangedSince(State base)
    {
        return changesSince(base).stream().map(Row::key).collect(toImmutableSet());
    }

    boolean repeatsAny(Set<Object> keys)
    {
        return keys.stream().anyMatch(key -> rowsOf(key).size() > 1);
    }
}
