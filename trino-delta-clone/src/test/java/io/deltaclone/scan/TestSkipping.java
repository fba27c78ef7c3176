package io.deltaclone.scan;

import io.deltaclone.job.Work;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;

import static io.deltaclone.storage.TestingStorage.with;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestSkipping
        extends ScanTest
{
    // Four files of 100 rows; file k holds the ids from 100k
    private void createFourFiles(String properties)
    {
        run(
                """
                CREATE TABLE t WITH (partitioned_by = ARRAY['day'] %s) AS
                SELECT id, 'v' || lpad(CAST(id AS varchar), 3, '0') text, CAST(ROW(id, 'x') AS row(n bigint, other varchar)) s, IF(id >= 100, id) sparse,
                    TIMESTAMP '2026-01-01 00:00:00 UTC' + id / 100 * INTERVAL '1' DAY moment, DATE '2026-01-01' + id / 100 * INTERVAL '1' DAY day
                FROM UNNEST(sequence(0, 399)) AS ids(id)""".formatted(properties));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", column_mapping_mode = 'id', checkpoint_interval = 1"})
    void files(String properties)
    {
        createFourFiles(properties);
        run("COMMENT ON TABLE t IS 'one more commit'");
        String path = (String) value("SELECT \"$path\" FROM t WHERE id = 250");
        for (String condition : List.of(
                "day = DATE '2026-01-03'",
                "day_of_month(day) % 4 = 3",
                "id = 250",
                "id IN (210, 290, 1000)",
                "text LIKE 'v25%'",
                "s.n BETWEEN 220 AND 230",
                "sparse IS NULL",
                "sparse IS NOT NULL AND id < 200",
                "CAST(moment AS date) = DATE '2026-01-03'",
                "\"$path\" = '%s'".formatted(path))) {
            String sql = "SELECT sum(id) FROM t WHERE " + condition;
            Work skipping = measure(sql);
            Work plain = measure(withoutSkipping(), sql);
            assertThat(skipping.splits()).as(condition).isEqualTo(1);
            assertThat(plain.rowsRead()).as(condition).isEqualTo(400);
            assertThat(skipping.result()).as(condition).isEqualTo(plain.result());
        }
    }

    @Test
    void rowGroups()
    {
        // A second writer or an exchange would split or reorder the rows
        Session inOrder = Session.builder(with("parquet_writer_row_group_max_row_count", "1000"))
                .setSystemProperty("task_concurrency", "1")
                .setSystemProperty("redistribute_writes", "false")
                .setSystemProperty("scale_writers", "false")
                .setSystemProperty("task_scale_writers_enabled", "false")
                .setSystemProperty("task_min_writer_count", "1")
                .setSystemProperty("task_max_writer_count", "1")
                .build();
        lake.execute(inOrder,
                """
                CREATE TABLE t AS SELECT id, CAST(ROW(id) AS row(n bigint)) s, TIMESTAMP '2026-01-01 00:00:00 UTC' + id * INTERVAL '1' SECOND moment
                FROM UNNEST(sequence(0, 9999)) AS ids(id)""");
        for (String condition : List.of("id = 3600", "s.n = 3600", "moment = TIMESTAMP '2026-01-01 02:00:00 +01:00'")) {
            Work work = measure("SELECT id, \"$row_index\" FROM t WHERE " + condition);
            assertThat(work.result()).as(condition).containsExactly(row(3600L, 3600L));
            assertThat(work.rowsRead()).as(condition).isEqualTo(1000);
        }
    }

    @Test
    void unusedFieldsAreNotRead()
    {
        run("CREATE TABLE t AS SELECT orderkey, CAST(ROW(linenumber, comment) AS row(small integer, large varchar)) s FROM tpch.tiny.lineitem");
        Session pruning = with("parquet_small_file_threshold", "0B");
        Work pruned = measure(pruning, "SELECT sum(s.small) FROM t");
        Work whole = measure(with("parquet_small_file_threshold", "0B", "projection_pushdown_enabled", "false"), "SELECT sum(s.small) FROM t");

        assertThat(pruned.result()).isEqualTo(whole.result());
        assertThat(pruned.bytesRead()).isLessThan(whole.bytesRead() / 3);
    }

    @Test
    void dynamicFilters()
    {
        createFourFiles("");
        run("CREATE TABLE keys AS SELECT * FROM (VALUES (BIGINT '250', DATE '2026-01-03', 'wanted'), (50, DATE '2026-01-01', 'other')) AS v(id, day, label)");
        Session waiting = Session.builder(with("dynamic_filtering_wait_timeout", "1m")).setSystemProperty("join_reordering_strategy", "NONE").build();
        for (String key : List.of("id", "day")) {
            Work work = measure(waiting, "SELECT max(t.id) / 100 FROM t JOIN keys ON t.%1$s = keys.%1$s WHERE label = 'wanted'".formatted(key));
            assertThat(work.result()).containsExactly(row(2L));
            assertThat(work.splits()).as("one file of each table").isEqualTo(2);
        }
    }

    @Test
    void limitCountsOnlyLiveRows()
    {
        createFourFiles(", deletion_vectors_enabled = true");
        assertThat(measure("SELECT id FROM t LIMIT 100").splits()).isEqualTo(1);

        run("DELETE FROM t WHERE id % 2 = 0");
        assertThat(rows("SELECT id FROM t LIMIT 120")).hasSize(120);
        assertThat(rows("SELECT id FROM t WHERE id % 100 = 1 LIMIT 4")).hasSize(4);
        assertThat(rows("SELECT id FROM t WHERE day_of_month(day) > 2 LIMIT 100")).hasSize(100);
    }

    @Test
    void countComesFromTheLog()
            throws IOException
    {
        createFourFiles(", deletion_vectors_enabled = true");
        run("DELETE FROM t WHERE id % 10 = 0");

        assertCounted("SELECT count(*) FROM t", row(360L));
        assertCounted("SELECT count(*), count(1) FROM t WHERE day > DATE '2026-01-02'", row(180L, 180L));
        assertThat((String) value("EXPLAIN SELECT count(*) FROM t WHERE day > DATE '2026-01-02'")).contains("files where [day:date] counted from the log");
        assertCounted("SELECT count(*) FROM t FOR VERSION AS OF 0", row(400L));
        assertCounted("SELECT count(*) FROM t WHERE day_of_month(day) % 4 = 1 GROUP BY day", row(90L));
        assertThat(rows("SELECT count(*), count(sparse), count(*) FILTER (WHERE id < 10) FROM t")).containsExactly(row(360L, 270L, 9L));
        assertThat(value("SELECT count(*) FROM t WHERE id < 10")).isEqualTo(9L);
        assertThat(value("SELECT count(*) FROM (SELECT * FROM t LIMIT 7)")).isEqualTo(7L);
        assertThat(rows("SELECT * FROM (SELECT count(*) n FROM t) WHERE n > 360")).isEmpty();
        assertThat(value("SELECT count(*) FROM (SELECT count(*) FROM t)")).isEqualTo(1L);
        assertThat(lake.value(with("max_split_size", "1kB"), "SELECT count(*) FROM t GROUP BY day LIMIT 1")).isEqualTo(90L);

        run("INSERT INTO t (id) VALUES 1, 2, 3");
        restateLastFile("t", add -> add.remove("stats"));
        Work work = measure("SELECT count(*) FROM t");
        assertThat(work.result()).containsExactly(row(363L));
        assertThat(work.rowsRead()).as("only the file without a count is opened").isEqualTo(3);
    }

    private void assertCounted(String sql, List<Object> expected)
    {
        Work work = measure(sql);
        assertThat(work.result()).as(sql).containsExactly(expected);
        assertThat(work.bytesRead()).as(sql).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                                                                  'abcdef'                                     | "abc"                           | "abc"                           | 'abd'
                                                                  U&'abc\\+01F600'                             | "abc"                           | "abc\\ufffd"                    | 'abd'
                                                                  U&'abc\\+01F600'                             | "abc?"                          | "abc?\\ufffd"                   | 'abd'
                                                                  'abcé'                                       | "abc"                           | "abc\\u007f"                    | 'abd'
                                                                  TIMESTAMP '2026-01-02 03:04:05.678999 UTC'   | "2026-01-02T04:04:05.678+01:00" | "2026-01-02T04:04:05.678+01:00" | TIMESTAMP '2026-01-02 03:04:05.680 UTC'
                                                                  TIMESTAMP '1800-01-01 00:00:00 UTC'          | "1800-01-01T00:53:28.000+00:53" | "1800-01-01T00:53:28.000+00:53" | TIMESTAMP '1800-01-02 00:00:00 UTC'
                                                                  TIMESTAMP '2026-01-02 03:04:05.678999'       | "2026-01-02T03:04:05.678"       | "2026-01-02T03:04:05.678"       | TIMESTAMP '2026-01-02 03:04:05.680'
                                                                  DOUBLE '5'                                   | 1.0                             | "NaN"                           | DOUBLE '0.5'
                                                                  REAL '5'                                     | "NaN"                           | 6.0                             | REAL '7'
                                                                  DOUBLE '0'                                   | -1.0                            | -0.0                            | DOUBLE '1'
                                                                  DECIMAL '123456789012345678901.23'           | 1.2345678901234568e20           | 1.2345678901234568e20           | DECIMAL '123456789112345678901.23'
                                                                  DECIMAL '1234567890123456.71'                | 1234567890123456.8              | 1234567890123456.8              | DECIMAL '1234567890124456.71'
                                                                  BIGINT '5'                                   | {"odd":1}                       | 5                               | BIGINT '6'
                                                                  """)
    void looseBounds(String value, String minimum, String maximum, String absent)
            throws IOException
    {
        run("CREATE TABLE t AS SELECT %s x".formatted(value));
        restateLastFile("t", add -> add.put("stats", "{\"numRecords\":1,\"minValues\":{\"x\":%s},\"maxValues\":{\"x\":%s},\"nullCount\":{\"x\":0}}".formatted(minimum, maximum)));

        assertThat(rows("SELECT x FROM t WHERE x = " + value)).hasSize(1);
        assertThat(measure("SELECT x FROM t WHERE x = " + absent).bytesRead()).isZero();
    }

    @Test
    void boundsThatSayNothing()
            throws IOException
    {
        run("CREATE TABLE broken AS SELECT 5 x", "CREATE TABLE collated AS SELECT * FROM (VALUES 'a', 'B') AS v(x)");
        restateLastFile("broken", add -> add.put("stats", "{\"minValues\":{\"x\":7},"));
        restateLastFile("collated", add -> add.put("stats", "{\"numRecords\":2,\"minValues\":{\"x\":\"a\"},\"maxValues\":{\"x\":\"B\"}}"));
        annotateFirstColumn("collated", DeltaField.COLLATIONS, "{\"x\":\"spark.UTF8_LCASE\"}");

        assertThat(column("SELECT x FROM broken WHERE x = 5")).containsExactly(5);
        restateLastFile("broken", add -> add.put("stats", "{\"minValues\":{\"x\":7},\"maxValues\":{\"x\":3}}"));
        assertThat(column("SELECT x FROM broken WHERE x = 5")).containsExactly(5);
        assertThat(column("SELECT x FROM collated WHERE x IN ('a', 'B')")).containsExactlyInAnyOrder("a", "B");
    }

    @Test
    void widenedColumns()
    {
        run("CREATE TABLE t WITH (column_mapping_mode = 'name') AS SELECT REAL '1.1' f, 7 i, 7 n, 1.5 d, DATE '2026-01-02' day",
                "ALTER TABLE t ALTER COLUMN f SET DATA TYPE double",
                "ALTER TABLE t ALTER COLUMN i SET DATA TYPE double",
                "ALTER TABLE t ALTER COLUMN n SET DATA TYPE decimal(22,2)",
                "ALTER TABLE t ALTER COLUMN d SET DATA TYPE decimal(20,3)",
                "ALTER TABLE t ALTER COLUMN day SET DATA TYPE timestamp");

        assertThat(rows("SELECT 1 FROM t WHERE f = CAST(REAL '1.1' AS double) AND i = 7 AND n = 7 AND d = 1.5 AND day = TIMESTAMP '2026-01-02 00:00:00'")).hasSize(1);
        assertThat(measure("SELECT f FROM t WHERE f > 1.2").bytesRead()).isZero();
    }

    @Test
    void statistics()
            throws IOException
    {
        createFourFiles(", deletion_vectors_enabled = true");
        run("CALL system.drop_extended_stats('%s', 't')".formatted(schema));
        assertThat(rows("SHOW STATS FOR t")).contains(
                row("id", null, null, 0.0, null, "0", "399"),
                row("sparse", null, null, 0.25, null, "100", "399"),
                row("day", null, 4.0, 0.0, null, "2026-01-01", "2026-01-04"),
                row(null, null, null, null, 400.0, null, null));

        run("DELETE FROM t WHERE id % 10 = 5");
        assertThat(rows("SHOW STATS FOR (SELECT id FROM t WHERE day = DATE '2026-01-02')"))
                .containsExactly(row("id", null, null, 0.0, null, "100", "199"), row(null, null, null, null, 90.0, null, null));
        assertThat(lake.rows(with("statistics_enabled", "false"), "SHOW STATS FOR t").getLast()).containsOnlyNulls();

        restateLastFile("t", add -> add.remove("stats"));
        assertThat(rows("SHOW STATS FOR t").getLast()).containsOnlyNulls();
    }

    @Test
    void joinOrderWithConditionOnString()
    {
        Session logOnly = with("extended_statistics_collect_on_write", "false");
        lake.execute(logOnly, "CREATE TABLE small AS SELECT custkey, mktsegment FROM tpch.tiny.customer");
        lake.execute(logOnly, "CREATE TABLE large AS SELECT custkey, orderkey FROM tpch.tiny.orders");

        Session costBased = Session.builder(session).setSystemProperty("join_distribution_type", "AUTOMATIC").build();
        // The side that is built comes last in a plan
        assertThat((String) lake.value(costBased, "EXPLAIN SELECT orderkey FROM small JOIN large USING (custkey) WHERE mktsegment = 'BUILDING'"))
                .containsSubsequence(".large@", ".small@");
        assertThat(rows("SHOW STATS FOR small")).contains(row("mktsegment", null, null, 0.0, null, null, null));
    }

    @Test
    void requiredPartitionFilter()
    {
        createFourFiles("");
        Session strict = with("query_partition_filter_required", "true");

        assertThat(lake.value(strict, "SELECT count(*) FROM t WHERE day = DATE '2026-01-01'")).isEqualTo(100L);
        assertThat(lake.value(strict, "SELECT max(id) FROM t WHERE day_of_month(day) % 4 = 1")).isEqualTo(99L);
        for (String sql : List.of("SELECT count(*) FROM t", "SELECT * FROM t WHERE id = 1")) {
            assertTrinoExceptionThrownBy(() -> lake.execute(strict, sql)).hasErrorCode(StandardErrorCode.QUERY_REJECTED).hasMessageContaining("day");
        }
    }
}
