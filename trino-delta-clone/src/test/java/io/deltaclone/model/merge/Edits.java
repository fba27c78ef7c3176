package io.deltaclone.model.merge;

import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import io.deltaclone.testing.Statements;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * Statements that change one side. Values are few, so that the two sides often meet in a row.
 */
record Edits(Pair pair)
{
    private static final int MAX_COLUMNS = 8;

    void any(Side side)
    {
        Optional<Row> victim = pair.anyOf(side.state().rows());
        switch (side.state().rows().size() < 4 ? 0 : pair.random.nextInt(5)) {
            case 0, 1 -> insert(side, newRows(side));
            case 2 -> delete(side, victim.orElseThrow().key());
            default -> {
                String column = pair.anyOf(Sets.difference(side.state().columns(), Set.of(Row.KEY))).orElseThrow();
                update(side, victim.orElseThrow().key(), column, anyValue(column));
            }
        }
    }

    /**
     * Changes one key on both sides, to the same or to different ends.
     */
    void collide(boolean alike)
    {
        pair.anyOf(Multisets.intersection(pair.source.state().rows(), pair.clone.state().rows())).ifPresent(row -> {
            Side first = pair.anySide();
            long value = 10 + pair.statements.size();
            update(first, row.key(), "v", value);
            if (alike || pair.oneIn(2)) {
                update(pair.other(first), row.key(), "v", alike ? value : -value);
            }
            else {
                delete(pair.other(first), row.key());
            }
        });
    }

    void repeatKey(Side side)
    {
        pair.anyOf(side.state().rows()).ifPresent(row -> insert(side, pair.oneIn(2) ? List.of(row) : List.of(row, row.with("v", 9L))));
    }

    void addColumn(Side side)
    {
        if (Sets.union(pair.source.state().columns(), pair.clone.state().columns()).size() < MAX_COLUMNS) {
            String column = side.name + "_" + side.version();
            State wider = new State(Sets.union(side.state().columns(), Set.of(column)), side.state().rows());
            pair.change("ALTER TABLE %s ADD COLUMN %s integer".formatted(side, column), Refusals.NONE, side, wider);
            insert(side, newRows(side).stream().map(row -> row.with(column, 1L)).toList());
        }
    }

    void compact(Side side)
    {
        int before = side.version();
        keepRows(side, "ALTER TABLE %s EXECUTE optimize".formatted(side));
        pair.sourceCompacted |= side == pair.source && side.version() > before;
    }

    void detach()
    {
        keepRows(pair.clone, "ALTER TABLE dev EXECUTE detach");
    }

    void vacuum(Side side)
    {
        keepRows(side, Statements.vacuum(pair.schema + "." + side));
        pair.vacuumed = true;
    }

    void insert(Side side, List<Row> rows)
    {
        change(side, insertion(side, rows), Stream.concat(side.state().rows().stream(), rows.stream()));
    }

    void delete(Side side, Object key)
    {
        String sql = "DELETE FROM %s WHERE id = %s".formatted(side, key);
        change(side, sql, side.state().rows().stream().filter(row -> !row.key().equals(key)));
    }

    private void update(Side side, Object key, String column, Object value)
    {
        String sql = "UPDATE %s SET %s = %s WHERE id = %s".formatted(side, column, Row.literal(value), key);
        change(side, sql, side.state().rows().stream().map(row -> row.key().equals(key) ? row.with(column, value) : row));
    }

    static String insertion(Side side, List<Row> rows)
    {
        Set<String> columns = side.state().columns();
        String values = rows.stream()
                .map(row -> row.valuesOf(columns).stream().map(Row::literal).collect(joining(", ", "(", ")")))
                .collect(joining(", "));
        return "INSERT INTO %s (%s) VALUES %s".formatted(side, String.join(", ", columns), values);
    }

    private List<Row> newRows(Side side)
    {
        long id = pair.random.nextInt(pair.keyed ? 16 : 6);
        while (pair.keyed && !side.state().rowsOf(id).isEmpty()) {
            id++;
        }
        Row row = Row.of(List.of(Row.KEY, "v", "p"), Arrays.asList(id, anyValue("v"), anyValue("p")));
        return pair.keyed ? List.of(row) : List.of(row, pair.anyOf(side.state().rows()).orElse(row));
    }

    private Object anyValue(String column)
    {
        List<?> values = column.equals("p") ? List.of("a", "b") : List.of(0L, 1L);
        return pair.oneIn(6) ? null : pair.anyOf(values).orElseThrow();
    }

    private void keepRows(Side side, String sql)
    {
        pair.change(sql, Refusals.NONE, side, side.state());
    }

    private void change(Side side, String sql, Stream<Row> rows)
    {
        pair.change(sql, Refusals.NONE, side, side.state().withRows(rows));
    }
}
