package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark and delta-rs read the tables that this connector creates and changes.
 */
final class TestWrittenTables
{
    private static final String EVERY_TYPE =
            """
            SELECT * FROM (VALUES
                (1, true, TINYINT '-128', SMALLINT '32767', 9007199254740993, REAL '0.1', nan(), DECIMAL '-1234567.89', DECIMAL '1234567890123456.78',
                    DECIMAL '-123456789012345678901234567890.12345678', 'é😀' || lpad('', 40, 'z'), X'00ff', DATE '1582-10-10',
                    TIMESTAMP '1969-12-31 23:59:59.999999 -01:00', TIMESTAMP '2001-02-03 04:05:06.000001', ARRAY[ARRAY[1, NULL], NULL, ARRAY[]],
                    MAP(ARRAY['k', 'n'], ARRAY[CAST(ROW(1) AS ROW(x int)), NULL]), CAST(ROW(3, ARRAY['z']) AS ROW(x int, y ARRAY(varchar)))),
                (2, NULL, NULL, NULL, NULL, NULL, 1e0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
                (3, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '', X'', NULL, NULL, NULL, ARRAY[], MAP(), CAST(ROW(NULL, NULL) AS ROW(x int, y ARRAY(varchar))))
            ) v(id, flag, tiny, small, big, r, d, short_decimal, mid_decimal, long_decimal, s, bytes, day, ts, ntz, list, entries, fields)""";

    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema();

    @BeforeAll
    static void startSpark()
    {
        Spark.shared();
    }

    @ParameterizedTest
    @ValueSource(strings = {"NONE", "NAME", "ID"})
    @Sampled(oneIn = 3)
    void testEveryType(String mapping)
    {
        lake.execute(session, "CREATE TABLE t WITH (column_mapping_mode = '%s') AS %s".formatted(mapping, EVERY_TYPE));

        List<List<Object>> expected = rows(EVERY_TYPE);
        assertThat(rows("TABLE t")).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(Spark.shared().read(location())).containsExactlyInAnyOrderElementsOf(expected);
        // delta-rs 1.5 reads no table that is mapped by id
        if (!mapping.equals("ID")) {
            assertThat(DeltaRs.shared().read(location())).containsExactlyInAnyOrderElementsOf(expected);
        }
        // Each of these is lost if a bound is too narrow
        String extremes = "SELECT id FROM %s WHERE d > 5 AND r = 0.1F AND ts >= TIMESTAMP '1970-01-01 00:59:59.999999' AND ntz > TIMESTAMP_NTZ '2001-02-03 04:05:06' AND s >= 'é😀%s' AND fields.x = 3";
        assertThat(Spark.shared().sql(extremes.formatted(Spark.table(location()), "z".repeat(40)))).containsExactly(row(1));
    }

    @Test
    void testVariant()
    {
        lake.execute(session, "CREATE TABLE t AS SELECT id, v, ARRAY[v] list FROM (VALUES (1, CAST(JSON '{\"a\":[1,\"x\"]}' AS variant)), (2, NULL), (3, CAST(7 AS variant))) u(id, v)");
        lake.execute(session, "UPDATE t SET id = 4 WHERE id = 3");

        assertThat(Spark.shared().read(location())).containsExactlyInAnyOrder(row(1, "{\"a\":[1,\"x\"]}", row("{\"a\":[1,\"x\"]}")), row(2, null, row((Object) null)), row(4, "7", row("7")));
    }

    @Test
    void testOddPartitionValues()
    {
        String values = "SELECT id, p FROM UNNEST(ARRAY['c++', 'new york', 'x/y', '5%', '%41', '1:2', 'Zürich', 'k=v', 'a#b?', ' pad ', '_x', 'it''s \"', 'a\\b', NULL]) WITH ORDINALITY u(p, id)";
        lake.execute(session, "CREATE TABLE t WITH (partitioned_by = ARRAY['p'], location = '%s/with space') AS %s".formatted(lake.newLocation(), values));
        lake.execute(session, "INSERT INTO t SELECT id + 100, p FROM t");
        lake.execute(session, "ALTER TABLE t EXECUTE optimize");
        lake.execute(session, "DELETE FROM t WHERE id > 100");

        assertPeersRead(rows(values));
    }

    @Test
    void testPartitionsOfEveryType()
    {
        String values =
                """
                SELECT * FROM (VALUES
                    (1, true, TINYINT '-1', REAL '0.1', 1e100, DECIMAL '10.050', DATE '0987-01-02', TIMESTAMP '2020-01-01 10:00:00.000001 +01:00', TIMESTAMP '2020-01-01 00:00:00.120000'),
                    (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
                ) v(id, flag, tiny, r, d, n, day, ts, ntz)""";
        lake.execute(session, "CREATE TABLE t WITH (partitioned_by = ARRAY['flag', 'tiny', 'r', 'd', 'n', 'day', 'ts', 'ntz']) AS " + values);

        assertPeersRead(rows(values));
    }

    @Test
    void testMaterializedPartitionColumns()
    {
        lake.execute(session, "CREATE TABLE t WITH (partitioned_by = ARRAY['p'], extra_properties = MAP(ARRAY['delta.feature.materializePartitionColumns'], ARRAY['supported'])) AS SELECT 'x' p, 1 id");

        assertThat(Spark.shared().sql("SELECT * FROM parquet.`%s`".formatted(lake.value(session, "SELECT \"$path\" FROM t")))).containsExactly(row(1, "x"));
    }

    @Test
    void testDeletionVectors()
    {
        lake.execute(session, "CREATE TABLE t WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true) AS SELECT orderkey * 8 + linenumber id, linestatus p FROM tpch.tiny.lineitem");
        lake.execute(session, "DELETE FROM t WHERE id % 3 = 0");
        lake.execute(session, "DELETE FROM t WHERE id < 100000");

        List<List<Object>> expected = rows("SELECT count(*), min(id), sum(id) FROM (SELECT orderkey * 8 + linenumber id FROM tpch.tiny.lineitem) WHERE id % 3 <> 0 AND id >= 100000");
        assertThat(Spark.shared().sql("SELECT count(*), min(id), sum(id) FROM " + Spark.table(location()))).isEqualTo(expected);

        // delta-rs 1.5 misapplies the vector of a file that it reads in several batches, whoever wrote it
        lake.execute(session, "DROP TABLE t");
        lake.execute(session, "CREATE TABLE t WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true) AS SELECT id, id % 2 p FROM UNNEST(sequence(1, 6)) u(id)");
        lake.execute(session, "DELETE FROM t WHERE id < 3");
        lake.execute(session, "UPDATE t SET id = 30 WHERE id = 3");
        assertPeersRead(List.of(row(30, 1), row(4, 0), row(5, 1), row(6, 0)));
    }

    private void assertPeersRead(List<List<Object>> expected)
    {
        assertThat(rows("TABLE t")).as("Trino").containsExactlyInAnyOrderElementsOf(expected);
        assertThat(Spark.shared().read(location())).as("Spark").containsExactlyInAnyOrderElementsOf(expected);
        assertThat(DeltaRs.shared().read(location())).as("delta-rs").containsExactlyInAnyOrderElementsOf(expected);
    }

    private List<List<Object>> rows(String sql)
    {
        return Rows.of(lake.execute(session, sql));
    }

    private String location()
    {
        return lake.location(session, "t");
    }
}
