package io.deltaclone.model.merge;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.trino.testing.MaterializedResult;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import static com.google.common.collect.ImmutableMultiset.toImmutableMultiset;

/**
 * A NULL is an absent entry, so a row stays equal to itself when its table gains a column.
 */
record Row(Map<String, Object> values)
{
    static final String KEY = "id";

    Row
    {
        values = ImmutableSortedMap.copyOf(Maps.filterValues(values, Objects::nonNull));
    }

    static Row of(List<String> columns, List<?> values)
    {
        Map<String, Object> named = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            named.put(columns.get(i), values.get(i) instanceof Number number ? (Object) number.longValue() : values.get(i));
        }
        return new Row(named);
    }

    static Multiset<Row> allOf(MaterializedResult result)
    {
        return result.getMaterializedRows().stream()
                .map(row -> of(result.getColumnNames(), row.getFields()))
                .collect(toImmutableMultiset());
    }

    static String literal(Object value)
    {
        return value instanceof String ? "'" + value + "'" : String.valueOf(value);
    }

    Object key()
    {
        return get(KEY);
    }

    Object get(String column)
    {
        return values.get(column);
    }

    Row with(String column, Object value)
    {
        Map<String, Object> changed = new HashMap<>(values);
        changed.put(column, value);
        return new Row(changed);
    }

    Row only(Collection<String> columns)
    {
        return new Row(Maps.filterKeys(values, columns::contains));
    }

    List<Object> valuesOf(Collection<String> columns)
    {
        return columns.stream().map(this::get).toList();
    }

    @Override
    public String toString()
    {
        return values.toString();
    }
}
