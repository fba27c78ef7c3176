package io.deltaclone.interop;

import io.deltaclone.scan.ScanTest;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark writes the tables, and its own answers are the right ones.
 */
final class TestReadingSparkTables
        extends ScanTest
{
    private static Spark spark;

    private final String location = lake.newLocation();
    private final String table = Spark.table(location);

    @BeforeAll
    static void startSpark()
    {
        spark = Spark.shared();
    }

    @Test
    void legacyLayouts()
    {
        inSpark(Map.of("spark.sql.parquet.writeLegacyFormat", "true", "spark.sql.parquet.outputTimestampType", "TIMESTAMP_MILLIS"),
                """
                CREATE TABLE %s USING delta AS SELECT
                    id, CAST(id - 1.25 AS decimal(5,2)) Small, CAST(id * -1234567890123456789.5 AS decimal(30,4)) large, TIMESTAMP '1969-12-31 23:59:59.123' moment,
                    array(id, NULL) numbers, IF(id = 1, NULL, array(array(1, 2), array())) lists, array(named_struct('One', TIMESTAMP '2026-01-02 03:04:05.678')) structs,
                    map('k', array(named_struct('a', id, 'b', X'00FF'))) nested
                FROM range(3)""");
        register();

        assertThat(agree("SELECT * FROM %s")).hasSize(3);
        assertThat(agree("SELECT id FROM %s WHERE small < 0 AND moment = TIMESTAMP '1969-12-31 23:59:59.123 UTC'")).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"INT96", "TIMESTAMP_MICROS"})
    @Sampled(oneIn = 2)
    void legacyCalendar(String timestampType)
    {
        inSpark(
                Map.of(
                        "spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY",
                        "spark.sql.parquet.int96RebaseModeInWrite", "LEGACY",
                        "spark.sql.parquet.outputTimestampType", timestampType,
                        "spark.sql.session.timeZone", "America/Los_Angeles"),
                """
                CREATE TABLE %s USING delta AS SELECT /*+ COALESCE(1) */ CAST(text AS date) day, CAST(text AS timestamp) moment, CAST(text AS timestamp_ntz) wall, array(CAST(text AS date)) days
                FROM VALUES '0002-01-01 00:00:00', '1000-03-01 12:00:00.123456', '1582-10-04 23:59:59', '1582-10-15 00:00:00', '1850-06-01 01:02:03', '2026-01-01 00:00:00' AS v(text)""");
        register();

        assertThat(agree("SELECT * FROM %s")).hasSize(6);
        assertThat(agree("SELECT wall FROM %s WHERE day = DATE '1000-03-01'")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    @Sampled(oneIn = 2)
    void widenedAndRenamedAtEveryDepth(String mapping)
    {
        inSpark("""
                CREATE TABLE %s (b byte, i int, l long, f float, d date, s struct<x: short, gone: int>, a array<struct<y: int>>, m map<int, decimal(4,1)>) USING delta
                TBLPROPERTIES ('delta.enableTypeWidening' = 'true', 'delta.feature.timestampNtz' = 'supported', 'delta.columnMapping.mode' = '""" + mapping + "')",
                "INSERT INTO %s VALUES (1, 2, -3, 1.1, DATE '1969-01-02', struct(4, 5), array(struct(6), NULL), map(7, 8.5)), (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)",
                "ALTER TABLE %s ALTER COLUMN b TYPE long, i TYPE double, l TYPE decimal(25,2), f TYPE double, d TYPE timestamp_ntz, s.x TYPE decimal(12,1)",
                "ALTER TABLE %s ALTER COLUMN a.element.y TYPE double",
                "ALTER TABLE %s ALTER COLUMN m.key TYPE double",
                "ALTER TABLE %s ALTER COLUMN m.value TYPE decimal(30,5)",
                "ALTER TABLE %s RENAME COLUMN a.element.y TO z",
                "ALTER TABLE %s DROP COLUMN s.gone",
                "ALTER TABLE %s ADD COLUMN s.gone string");
        register();

        assertThat(agree("SELECT * FROM %s")).hasSize(2);
        assertThat(rows("SELECT s.gone FROM t WHERE b = 1 AND i = 2 AND l = -3 AND f > 1.1 AND s.x = 4 AND d < TIMESTAMP '1969-01-02 00:00:01'")).containsExactly(row((Object) null));
    }

    @Test
    void shreddedVariants()
    {
        inSpark("CREATE TABLE %s (id int, v variant, nested array<struct<w: variant>>) USING delta TBLPROPERTIES ('delta.enableVariantShredding' = 'true')");
        inSpark(
                Map.of(
                        "spark.sql.variant.writeShredding.enabled", "true",
                        "spark.sql.variant.forceShreddingSchemaForTest", "userId bigint, Tags array<string>, inner struct<Price: decimal(9,2), ok: boolean>"),
                """
                INSERT INTO %s SELECT /*+ COALESCE(1) */ id, parse_json(text), IF(id = 2, NULL, array(struct(parse_json(text)), NULL)) FROM VALUES
                    (1, '{"userId":1,"userid":"other","Tags":["a",null,2],"inner":{"Price":1.25,"ok":true,"more":[{"x":1}]}}'),
                    (2, '{"userId":"text","Tags":[],"inner":null}'), (3, '[1,"two"]'), (4, 'null'), (5, NULL), (6, '{}') AS v(id, text)""");
        register();
        DeltaRs.shared().python(value("SELECT path FROM \"t$files\""), "import pyarrow.parquet; assert 'userId' in str(pyarrow.parquet.read_metadata(location.removeprefix('file://')).schema)");

        assertThat(agree("SELECT * FROM %s")).hasSize(6);
    }

    @Test
    void pagesAreSkippedUnlessPositionsMatter()
    {
        inSpark("CREATE TABLE %s USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = 'true') AS SELECT id, array(id, id) pair FROM range(0, 100000, 1, 1)");
        register();

        Work work = measure("SELECT id, pair FROM t WHERE id = 70000");
        assertThat(work.result()).containsExactly(row(70000L, List.of(70000L, 70000L)));
        assertThat(work.rowsRead()).isLessThanOrEqualTo(20_000);
        assertThat(value("SELECT \"$row_index\" FROM t WHERE id = 70000")).isEqualTo(70000L);

        inSpark("DELETE FROM %s WHERE id IN (0, 70001)");
        assertThat(column("SELECT id FROM t WHERE id BETWEEN 69999 AND 70002")).containsExactlyInAnyOrder(69999L, 70000L, 70002L);
    }

    @Test
    void bloomFiltersHideNoRows()
    {
        inSpark("CREATE TABLE %s (zero double, n int) USING delta TBLPROPERTIES ('delta.enableTypeWidening' = 'true')");
        inSpark(Map.of("parquet.bloom.filter.enabled", "true", "parquet.enable.dictionary", "false"), "INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES (-1D, 1), (double('-0.0'), 2), (1D, 3)");
        inSpark("ALTER TABLE %s ALTER COLUMN n TYPE bigint");
        register();

        assertThat(column("SELECT n FROM t WHERE zero = 0")).containsExactly(2L);
        assertThat(column("SELECT n FROM t WHERE n = 2")).containsExactly(2L);
        assertThat(measure("SELECT n FROM t WHERE zero = 0.5").rowsRead()).as("the filter is there").isZero();
    }

    @Test
    void changeFeedAndRowIds()
    {
        inSpark(
                """
                CREATE TABLE %s USING delta PARTITIONED BY (p)
                TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true', 'delta.enableDeletionVectors' = 'true', 'delta.enableRowTracking' = 'true', 'delta.enableInCommitTimestamps' = 'true')
                AS SELECT id, CAST(mod(id, 3) AS int) p FROM range(0, 12, 1, 1)""",
                "DELETE FROM %s WHERE id IN (1, 4)",
                "UPDATE %s SET id = 100 WHERE id = 7",
                "MERGE INTO %s t USING (SELECT 3 id UNION SELECT 50) s ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, p) VALUES (s.id, NULL)",
                "RESTORE TABLE %s TO VERSION AS OF 2",
                "DELETE FROM %s WHERE p = 2");
        register();

        assertThat(spark.assertAgrees(
                "SELECT * FROM table_changes_by_path('%s', 0)".formatted(location),
                lake.runner(),
                "SELECT * FROM TABLE(system.table_changes('%s', 't'))".formatted(schema)))
                .hasSizeGreaterThan(20);
        assertThat(spark.assertAgrees("SELECT id, _metadata.row_id, _metadata.row_commit_version FROM " + table, lake.runner(), "SELECT id, \"$row_id\", \"$row_commit_version\" FROM %s.t".formatted(schema))).hasSize(6);
        assertThat(agree("SELECT * FROM %s FOR VERSION AS OF 1")).hasSize(10);
    }

    @Test
    void shallowCloneMadeBySpark()
    {
        String source = Spark.table(lake.newLocation() + "/a folder");
        spark.sql(
                """
                CREATE TABLE %s USING delta PARTITIONED BY (p)
                TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.enableChangeDataFeed' = 'true', 'delta.checkpointPolicy' = 'v2')
                AS SELECT /*+ COALESCE(1) */ id, p FROM range(3), VALUES 'a b', '100%%', 'x+y', 'é', 'x/y', '1:2', NULL AS v(p)""".formatted(source));
        spark.sql("DELETE FROM %s WHERE id = 0".formatted(source));
        spark.sql("CREATE TABLE %s SHALLOW CLONE %s".formatted(table, source));
        register();
        assertThat(agree("SELECT * FROM %s")).hasSize(14);

        inSpark("INSERT INTO %s VALUES (9, 'x+y')");
        assertThat(agree("SELECT * FROM %s WHERE p IN ('100%%', 'x+y', 'é') OR p IS NULL")).hasSize(9);
        assertThat(rows("SELECT borrowed, count(*) FROM \"t$files\" GROUP BY 1")).containsExactlyInAnyOrder(row(true, 7L), row(false, 1L));
        assertThat(rows("SELECT _commit_version, _change_type, count(*) FROM TABLE(system.table_changes('%s', 't')) GROUP BY 1, 2".formatted(schema)))
                .containsExactlyInAnyOrder(row(0L, "insert", 14L), row(1L, "insert", 1L));
    }

    @Test
    void aParquetCheckpointWithSidecars()
            throws IOException
    {
        inSpark(
                """
                CREATE TABLE %s USING delta PARTITIONED BY (id)
                TBLPROPERTIES ('delta.checkpointPolicy' = 'v2', 'delta.checkpointInterval' = '1') AS SELECT id, id + 1 n FROM range(3)""");
        inSpark(Map.of("spark.databricks.delta.checkpointV2.topLevelFileFormat", "parquet"), "DELETE FROM %s WHERE id = 0");
        register();

        assertThat(Folders.files(Path.of(StoragePath.parse(location).path()))).map(Path::toString)
                .anyMatch(file -> file.matches(".*/0+1\\.checkpoint\\..+\\.parquet"))
                .anyMatch(file -> file.contains("/_sidecars/"));
        assertThat(agree("SELECT * FROM %s")).hasSize(2);
        assertThat(agree("SELECT * FROM %s WHERE n = 3")).hasSize(1);
    }

    private void register()
    {
        run("CALL system.register_table('%s', 't', '%s')".formatted(schema, location));
    }

    private List<List<Object>> agree(String sql)
    {
        return spark.assertAgrees(sql.formatted(table), lake.runner(), sql.formatted(schema + ".t"));
    }

    private void inSpark(String... statements)
    {
        Stream.of(statements).forEach(sql -> spark.sql(sql.formatted(table)));
    }

    private void inSpark(Map<String, String> settings, String sql)
    {
        try {
            settings.forEach((name, value) -> spark.sql("SET %s=%s".formatted(name, value)));
            inSpark(sql);
        }
        finally {
            settings.keySet().forEach(name -> spark.sql("RESET " + name));
        }
    }
}
