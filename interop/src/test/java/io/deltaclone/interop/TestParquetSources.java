package io.deltaclone.interop;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.HiveCatalogs;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.deltaclone.interop.Rows.row;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark and delta-rs read the clones of Parquet sources, and skip files by the statistics that came from the footers.
 */
final class TestParquetSources
{
    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema();
    private final String schema = session.getSchema().orElseThrow();
    private final Spark spark = Spark.shared();

    @Test
    void peersReadClonesOfAHiveTable()
    {
        String source = "%s.%s.src".formatted(HiveCatalogs.hive(), schema);
        lake.execute(
                """
                CREATE TABLE %s WITH (partitioned_by = ARRAY['p', 'day']) AS SELECT * FROM (VALUES
                    (TINYINT '1', 1.25, VARCHAR 'Zürich', TIMESTAMP '1969-12-31 23:59:59.999999', CAST(ROW(1, ARRAY['a']) AS row(n integer, list array(varchar))), VARCHAR 'a/b 5%%', DATE '2026-01-02'),
                    (NULL, NULL, NULL, NULL, NULL, NULL, NULL)) t(id, m, s, at, r, p, day)""".formatted(source));
        List<List<Object>> expected = Rows.of(lake.runner(), "TABLE " + source);
        assertThat(expected).hasSize(2);

        for (String depth : List.of("shallow", "deep")) {
            lake.execute("CALL system.%1$s_clone('%2$s.src', '%2$s.%1$s')".formatted(depth, schema));
            assertThat(spark.read(lake.location(session, depth))).containsExactlyInAnyOrderElementsOf(expected);
        }
        assertThat(DeltaRs.shared().read(lake.location(session, "deep"))).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void cloneOfSparksFolder()
    {
        String folder = lake.newLocation();
        spark.sql("SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS");
        try {
            spark.sql(
                    """
                    INSERT OVERWRITE DIRECTORY '%s/p=1' USING parquet SELECT * FROM VALUES
                        (1, double('NaN'), 1.50, TIMESTAMP '2026-01-01 00:00:00.000999', TIMESTAMP_NTZ '1969-12-31 23:59:59.999999', repeat('z', 40)),
                        (2, 1d, -7.25, NULL, NULL, 'a') t(Id, d, m, at, local, s)""".formatted(folder));
        }
        finally {
            spark.sql("RESET spark.sql.parquet.outputTimestampType");
        }
        spark.sql("INSERT OVERWRITE DIRECTORY '%s/p=2' USING parquet SELECT 5000000000 ID, TIMESTAMP '2030-01-01 00:00:00' at".formatted(folder));
        lake.execute("CALL system.shallow_clone('%s', '%s.c')".formatted(folder, schema));
        String clone = Spark.table(lake.location(session, "c"));

        assertThat(spark.assertAgrees("SELECT * FROM " + clone, lake.runner(), "TABLE %s.c".formatted(schema))).hasSize(3);
        assertThat(spark.sql("SELECT id, p FROM %s WHERE id > 2".formatted(clone))).containsExactly(row(5000000000L, 2));
        assertThat(spark.sql(
                """
                SELECT id FROM %s WHERE m = 1.5 AND s = repeat('z', 40)
                    AND at = TIMESTAMP '2026-01-01 00:00:00.000999' AND local = TIMESTAMP_NTZ '1969-12-31 23:59:59.999999'""".formatted(clone))).containsExactly(row(1));
        assertThat(lake.value(session, "SELECT count(*) FROM \"c$properties\" WHERE key = 'clone.sourceFormat' AND value = 'parquet'")).isEqualTo(1L);
    }

    @Test
    void sparkReadsNamesWithSpaces()
    {
        String folder = lake.newLocation();
        spark.sql("INSERT OVERWRITE DIRECTORY '%s' USING parquet SELECT 1 `Order (No, 1)`".formatted(folder));
        lake.execute("CALL system.deep_clone('%s', '%s.c')".formatted(folder, schema));
        String clone = Spark.table(lake.location(session, "c"));

        assertThat(spark.sql("SELECT `Order (No, 1)` FROM " + clone)).containsExactly(row(1));
        spark.sql("INSERT INTO %s VALUES (2)".formatted(clone));
        assertThat(spark.assertAgrees("SELECT * FROM " + clone, lake.runner(), "TABLE %s.c".formatted(schema))).hasSize(2);
    }

    @Test
    void pyarrowsTypesThatDeltaLacksAreRefused()
    {
        Map.of("pa.float16()", "FLOAT16", "pa.time64('us')", "TIME").forEach((type, name) -> {
            String folder = lake.newLocation();
            DeltaRs.shared().python(folder,
                    """
                    import os, pyarrow as pa, pyarrow.parquet as pq
                    os.makedirs('%1$s')
                    pq.write_table(pa.table({'odd': pa.array([1], %2$s)}), '%1$s/file')""".formatted(StoragePath.parse(folder).path(), type));
            assertTrinoExceptionThrownBy(() -> lake.execute("CALL system.shallow_clone('%s', '%s.x')".formatted(folder, schema)))
                    .hasErrorCode(DELTA_CLONE_UNSUPPORTED_FEATURE)
                    .hasMessageContainingAll(folder + "/file", "odd", name);
        });
    }
}
