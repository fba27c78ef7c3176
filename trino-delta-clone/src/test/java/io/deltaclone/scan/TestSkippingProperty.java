package io.deltaclone.scan;

import com.google.common.collect.ImmutableMap;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Random conditions select the same rows with skipping on and off.
 */
final class TestSkippingProperty
        extends ScanTest
{
    private static final int FILES = 8;
    private static final int ROWS_IN_FILE = 6;
    private static final int QUERIES = 8;
    private static final int CONDITIONS_IN_QUERY = 12;
    private static final String LONG_TEXT = "x".repeat(31);

    // Each list is in order, so that a file drawn from a part of it has narrow bounds
    private static final Map<String, List<String>> VALUES = ImmutableMap.<String, List<String>>builder()
            .put("flag", List.of("false", "true"))
            .put("whole", typed("BIGINT", "-9223372036854775808", "-1", "0", "1", "2", "1000", "9223372036854775807"))
            .put("wide", typed("DOUBLE", "-Infinity", "-1.5", "-0.0", "0.0", "0.1", "1e300", "Infinity", "NaN"))
            .put("narrow", typed("REAL", "-Infinity", "-2.5", "-1.1", "-0.0", "0.0", "1.1", "NaN"))
            .put("amount", Stream.of("-99999999999999999999.99", "-0.01", "0", "0.01", "12345678901234567890.12", "12345678901234567890.13").map("CAST('%s' AS decimal(22,2))"::formatted).toList())
            .put("text", typed("VARCHAR", "", "A", "a", "a b", LONG_TEXT, LONG_TEXT + "aa", LONG_TEXT + "ab", LONG_TEXT + "é", LONG_TEXT + "\uFFFDz", LONG_TEXT + "😀😀", "é", "\uFFFD", "😀"))
            .put("day", typed("DATE", "0001-01-01", "1582-10-04", "1969-12-31", "1970-01-01", "2026-02-28", "9999-12-31"))
            .put("wall", typed("TIMESTAMP", "1969-12-31 23:59:59.999001", "1969-12-31 23:59:59.999999", "2026-01-01 00:00:00.000000", "2026-01-01 00:00:00.000001", "2026-01-01 00:00:00.000999", "2026-01-01 00:00:00.001000"))
            .put("moment", typed("TIMESTAMP", "1900-01-01 00:00:00.000500 UTC", "2026-01-01 00:00:00.000000 UTC", "2026-01-01 01:00:00.000001 +01:00", "2026-01-01 00:00:00.000999 UTC", "2026-01-02 00:00:00.001000 UTC"))
            .put("s.n", typed("INTEGER", "-5", "0", "1", "2", "3", "9"))
            .put("part", typed("VARCHAR", "a", "a b", "b"))
            .buildOrThrow();

    @ParameterizedTest
    @CsvSource({"1, none, 100", "2, name, 1"})
    @Sampled(oneIn = 2)
    void sameRowsWithAndWithoutSkipping(long seed, String mapping, int checkpointInterval)
    {
        Random random = new Random(seed);
        run(
                """
                CREATE TABLE t (id integer, flag boolean, whole bigint, wide double, narrow real, amount decimal(22,2), text varchar, day date,
                    wall timestamp(6), moment timestamp(6) with time zone, s row(n integer), part varchar)
                WITH (partitioned_by = ARRAY['part'], deletion_vectors_enabled = true, column_mapping_mode = '%s', checkpoint_interval = %s)""".formatted(mapping, checkpointInterval));
        for (int file = 0; file < FILES; file++) {
            run("INSERT INTO t VALUES " + randomRows(random, file * ROWS_IN_FILE));
        }
        run("DELETE FROM t WHERE id % 5 = 0");

        long skippedSplits = 0;
        for (int query = 0; query < QUERIES; query++) {
            List<String> conditions = Stream.generate(() -> randomCondition(random, 2)).limit(CONDITIONS_IN_QUERY).toList();
            String sql = IntStream.range(0, conditions.size())
                    .mapToObj(index -> "SELECT %s, id FROM t WHERE %s".formatted(index, conditions.get(index)))
                    .collect(joining("\nUNION ALL "));
            Work skipping = measure(sql);
            Work plain = measure(withoutSkipping(), sql);
            assertThat(skipping.result()).as(sql).containsExactlyInAnyOrderElementsOf(plain.result());
            skippedSplits += plain.splits() - skipping.splits();
        }
        assertThat(skippedSplits).isGreaterThan((long) QUERIES * CONDITIONS_IN_QUERY);
    }

    private static String randomRows(Random random, int firstId)
    {
        Map<String, List<String>> choices = new LinkedHashMap<>();
        VALUES.forEach((column, values) -> {
            int first = random.nextInt(values.size());
            List<String> some = new ArrayList<>(values.subList(first, Math.min(values.size(), first + random.nextInt(4))));
            if (some.isEmpty() || random.nextInt(3) == 0) {
                some.add("NULL");
            }
            choices.put(column, some);
        });
        return IntStream.range(firstId, firstId + ROWS_IN_FILE)
                .mapToObj(id -> choices.entrySet().stream()
                        .map(column -> (column.getKey().equals("s.n") && random.nextInt(8) == 0) ? "NULL" : (column.getKey().equals("s.n") ? "ROW(%s)" : "%s").formatted(pick(random, column.getValue())))
                        .collect(joining(", ", "(" + id + ", ", ")")))
                .collect(joining(", "));
    }

    private static String randomCondition(Random random, int depth)
    {
        String column = pick(random, List.copyOf(VALUES.keySet()));
        String first = pick(random, VALUES.get(column));
        String second = pick(random, VALUES.get(column));
        return switch (random.nextInt(depth == 0 ? 7 : 11)) {
            case 0, 1, 2 -> "%s %s %s".formatted(column, pick(random, List.of("=", "=", "<", "<=", ">", ">=", "<>", "IS DISTINCT FROM", "IS NOT DISTINCT FROM")), first);
            case 3 -> "%s %s (%s, %s)".formatted(column, pick(random, List.of("IN", "NOT IN")), first, second);
            case 4 -> "%s BETWEEN %s AND %s".formatted(column, first, second);
            case 5 -> column + pick(random, List.of(" IS NULL", " IS NOT NULL"));
            case 6 -> "(%1$s = %2$s OR %1$s IS NULL)".formatted(column, first);
            case 7 -> "NOT (%s)".formatted(randomCondition(random, depth - 1));
            case 8 -> "(%s OR %s)".formatted(randomCondition(random, depth - 1), randomCondition(random, depth - 1));
            default -> "(%s AND %s)".formatted(randomCondition(random, depth - 1), randomCondition(random, depth - 1));
        };
    }

    private static String pick(Random random, List<String> choices)
    {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<String> typed(String type, String... values)
    {
        return Stream.of(values).map(value -> "%s '%s'".formatted(type, value)).toList();
    }
}
