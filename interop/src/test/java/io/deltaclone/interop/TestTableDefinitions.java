package io.deltaclone.interop;

import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Test;

import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Spark reads, and goes on writing, the tables that we create, replace and alter.
 */
@Sampled(oneIn = 2)
class TestTableDefinitions
        extends SharedLakeTest
{
    private final Spark spark = Spark.shared();

    @Test
    void alteredColumns()
    {
        run(
                """
                CREATE TABLE t WITH (partitioned_by = ARRAY['p'], extra_properties = MAP(ARRAY['delta.dataSkippingStatsColumns'], ARRAY['a, `gone`, s.x']))
                AS SELECT 1 a, 2 gone, CAST(ROW(3, 4) AS row(x integer, y integer)) s, MAP(ARRAY[5], ARRAY[ARRAY[REAL '0.5']]) m, DATE '2026-01-02' d, 1.5 n, 6 p""",
                "ALTER TABLE t SET PROPERTIES column_mapping_mode = 'name'",
                "ALTER TABLE t RENAME COLUMN a TO \"a, b\"",
                "ALTER TABLE t RENAME COLUMN p TO q",
                "ALTER TABLE t RENAME COLUMN s.x TO z",
                "ALTER TABLE t DROP COLUMN gone",
                "ALTER TABLE t ALTER COLUMN s SET DATA TYPE row(w varchar, z bigint)",
                "ALTER TABLE t ALTER COLUMN m SET DATA TYPE map(bigint, array(double))",
                "ALTER TABLE t ALTER COLUMN d SET DATA TYPE timestamp",
                "ALTER TABLE t ALTER COLUMN n SET DATA TYPE decimal(20,3)",
                "ALTER TABLE t ALTER COLUMN q SET DATA TYPE bigint",
                "ALTER TABLE t ADD COLUMN gone varchar COMMENT 'back' FIRST");

        spark.sql("INSERT INTO %s VALUES ('new', 7, struct('w', 5000000000), map(5, array(0.1)), TIMESTAMP_NTZ '2026-03-04 05:06:07', 2.125, 8)".formatted(inSpark("t")));

        assertThat(spark.assertAgrees(
                "SELECT gone, `a, b`, s.w, s.z, m[5][0], d, n, q FROM " + inSpark("t"),
                lake.runner(),
                "SELECT gone, \"a, b\", s.w, s.z, m[5][1], d, n, q FROM %s.t".formatted(schema)))
                .extracting(values -> values.subList(0, 5))
                .containsExactlyInAnyOrder(Rows.row(null, 1, null, 3, 0.5), Rows.row("new", 7, "w", 5_000_000_000L, 0.1));
        spark.sql("ALTER TABLE %s ADD COLUMN last int".formatted(inSpark("t")));
        assertThat(value("SELECT value FROM \"t$properties\" WHERE key = 'delta.dataSkippingStatsColumns'")).isEqualTo("`a, b`,s.z");
    }

    @Test
    void defaultsAndOddNames()
    {
        run(
                """
                CREATE TABLE t (
                    id integer NOT NULL,
                    "a b;{c}" varchar DEFAULT 'it''s \\n "x"',
                    bytes varbinary DEFAULT X'00FF',
                    amount decimal(7,2) DEFAULT -12.3,
                    ratio real DEFAULT REAL '0.1',
                    huge double DEFAULT DOUBLE 'Infinity',
                    day date DEFAULT DATE '2026-02-03',
                    wall timestamp DEFAULT TIMESTAMP '2026-02-03 04:05:06.789',
                    moment timestamp with time zone DEFAULT TIMESTAMP '2026-02-03 04:05:06 +01:00')""",
                "INSERT INTO t (id) VALUES 1");

        spark.sql("INSERT INTO %s (id) VALUES (1)".formatted(inSpark("t")));

        assertThat(spark.assertAgrees("SELECT DISTINCT * FROM " + inSpark("t"), lake.runner(), "SELECT DISTINCT * FROM %s.t".formatted(schema))).hasSize(1);
        assertThat(column("SELECT \"a b;{c}\" FROM t")).containsExactly("it's \\n \"x\"", "it's \\n \"x\"");
        assertThatThrownBy(() -> spark.sql("INSERT INTO %s (id) VALUES (NULL)".formatted(inSpark("t")))).hasMessageContaining("NULL");
    }

    @Test
    void columnsThatOthersRestOnThenAReplacement()
    {
        String location = lake.newLocation();
        spark.sql(
                """
                CREATE TABLE %s (checked int, clustered int, free int, coded struct<code: varchar(3), n: int>) USING delta CLUSTER BY (clustered)
                TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableRowTracking' = 'true', 'delta.enableInCommitTimestamps' = 'true')""".formatted(Spark.table(location)));
        spark.sql("ALTER TABLE %s ADD CONSTRAINT positive CHECK (checked > 0)".formatted(Spark.table(location)));
        run("CALL system.register_table('%s', 't', '%s')".formatted(schema, location), "INSERT INTO t VALUES (1, 2, 3, NULL)");

        for (String change : List.of("DROP COLUMN checked", "RENAME COLUMN checked TO other", "ALTER COLUMN checked SET DATA TYPE bigint")) {
            assertFails("ALTER TABLE t " + change, DELTA_CLONE_INVALID_SCHEMA_CHANGE, "positive", "checked > 0");
        }
        assertFails("ALTER TABLE t DROP COLUMN coded.n", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "varchar");
        run("ALTER TABLE t RENAME COLUMN clustered TO key");
        assertFails("ALTER TABLE t DROP COLUMN key", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "clustered");
        run("ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['delta.constraints.positive'], ARRAY[CAST(NULL AS varchar)])", "ALTER TABLE t DROP COLUMN checked");
        assertThat(spark.read(location)).containsExactly(Rows.row(2, 3, null));

        run("CREATE OR REPLACE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT 'a' x, 1 p");
        spark.sql("INSERT INTO %s VALUES ('b', 2)".formatted(Spark.table(location)));
        assertThat(spark.assertAgrees("SELECT * FROM " + Spark.table(location), lake.runner(), "SELECT * FROM %s.t".formatted(schema))).containsExactlyInAnyOrder(Rows.row("a", 1), Rows.row("b", 2));
        assertThat(spark.sql("SELECT checked FROM %s VERSION AS OF 2".formatted(Spark.table(location)))).containsExactly(Rows.row(1));
    }

    @Test
    void generatedColumnHoldsOnToItsInput()
    {
        String location = lake.newLocation();
        DeltaRs.shared().python(location,
                """
                fields = [deltalake.Field("base", "integer"), deltalake.Field("twice", "integer", metadata={"delta.generationExpression": "base * 2"}), deltalake.Field("other", "integer")]
                deltalake.DeltaTable.create(location, deltalake.Schema(fields))
                """);
        run("CALL system.register_table('%s', 't', '%s')".formatted(schema, location), "ALTER TABLE t SET PROPERTIES column_mapping_mode = 'name'");

        for (String change : List.of("DROP COLUMN base", "RENAME COLUMN base TO b", "ALTER COLUMN base SET DATA TYPE bigint", "ALTER COLUMN twice SET DATA TYPE bigint", "ALTER COLUMN twice SET DEFAULT 1")) {
            assertFails("ALTER TABLE t " + change, DELTA_CLONE_INVALID_SCHEMA_CHANGE, "generated");
        }
        run("ALTER TABLE t DROP COLUMN twice", "ALTER TABLE t DROP COLUMN base", "INSERT INTO t VALUES 1");
        assertThat(spark.read(location)).containsExactly(Rows.row(1));
    }

    private String inSpark(String table)
    {
        return Spark.table(lake.location(session, table));
    }
}
