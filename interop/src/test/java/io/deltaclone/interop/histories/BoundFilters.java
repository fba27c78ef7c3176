package io.deltaclone.interop.histories;

import io.deltaclone.testing.Lake;
import io.trino.Session;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

import static io.deltaclone.interop.histories.ColumnType.pick;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Conditions at the least and the greatest value of each file, where a bound that is slightly off loses a row.
 */
record BoundFilters(Lake lake, Session session, String table)
{
    private static final List<String> OPERATORS = List.of("=", "=", "<=", ">=", "<", ">", "<>", "IS NOT DISTINCT FROM");

    List<String> choose(RandomTable definition, int count, Random random)
    {
        List<String> leaves = new ArrayList<>(List.of("id"));
        List<String> conditions = new ArrayList<>();
        definition.columns().forEach((name, type) -> {
            type.comparable().forEach(path -> leaves.add('"' + name + '"' + path));
            conditions.add("\"%s\" IS %s NULL".formatted(name, random.nextBoolean() ? "NOT" : ""));
        });
        String bounds = leaves.stream()
                .map("typeof(min(%1$s)), CAST(min(%1$s) AS varchar), CAST(max(%1$s) AS varchar)"::formatted)
                .collect(joining(", "));
        for (List<Object> file : lake.rows(session, "SELECT %s FROM %s GROUP BY \"$path\" ORDER BY 2".formatted(bounds, table))) {
            for (int leaf = 0; leaf < leaves.size(); leaf++) {
                for (Object bound : file.subList(3 * leaf + 1, 3 * leaf + 3)) {
                    String text = bound == null ? "NULL" : "'" + bound.toString().replace("'", "''") + "'";
                    conditions.add("%s %s CAST(%s AS %s)".formatted(leaves.get(leaf), pick(OPERATORS, random), text, file.get(3 * leaf)));
                }
            }
        }
        Collections.shuffle(conditions, random);
        return conditions.stream().limit(count).toList();
    }

    /**
     * For each condition the ids that pass it, from one scan of every row, which no condition is pushed into.
     */
    List<List<Object>> passingUnfiltered(List<String> conditions)
    {
        List<List<Object>> rows = lake.rows(session, "SELECT id, %s FROM %s".formatted(String.join(", ", conditions), table));
        return IntStream.range(0, conditions.size())
                .mapToObj(index -> rows.stream().filter(row -> Boolean.TRUE.equals(row.get(index + 1))).map(List::getFirst).toList())
                .toList();
    }

    void check(List<String> conditions)
    {
        List<List<Object>> expected = passingUnfiltered(conditions);
        List<List<Object>> found = lake.rows(session, IntStream.range(0, conditions.size())
                .mapToObj(index -> "SELECT id, %s FROM %s WHERE %s".formatted(index, table, conditions.get(index)))
                .collect(joining(" UNION ALL ")));
        for (int index = 0; index < conditions.size(); index++) {
            Integer wanted = index;
            assertThat(found.stream().filter(row -> row.getLast().equals(wanted)).map(List::getFirst))
                    .as("ids in %s where %s", table, conditions.get(index))
                    .containsExactlyInAnyOrderElementsOf(expected.get(index));
        }
    }
}
