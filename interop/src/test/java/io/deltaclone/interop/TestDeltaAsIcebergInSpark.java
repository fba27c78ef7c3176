package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Map;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark reads the Iceberg clones of Delta tables as it reads the tables.
 */
@Sampled(oneIn = 2)
final class TestDeltaAsIcebergInSpark
{
    private final Lake lake = Lake.shared();
    private final Session session = lake.newSchema();
    private final String schema = session.getSchema().orElseThrow();
    private final Spark spark = Spark.shared();

    // Without ids for the elements, Iceberg's reader would show the array as null.
    @Test
    void columnMappingVectorsAndWidenedTypes()
    {
        run(
                """
                CREATE TABLE src WITH (column_mapping_mode = 'name', deletion_vectors_enabled = true, partitioned_by = ARRAY['p']) AS
                SELECT CAST(id AS smallint) id, 'a b%' p, TIMESTAMP '2024-01-02 03:04:05.678901 UTC' ts,
                    ARRAY[id] a, MAP(ARRAY['k'], ARRAY[id]) m
                FROM (VALUES 1, 2, 3) t(id)""",
                "DELETE FROM src WHERE id = 2",
                "ALTER TABLE src RENAME COLUMN a TO b",
                "ALTER TABLE src ALTER COLUMN id SET DATA TYPE bigint");
        String clone = asIceberg(source());

        assertThat(spark.assertAgrees("SELECT * FROM " + clone, lake.runner(), "SELECT * FROM " + source())).hasSize(2);
    }

    @Test
    void promotedTypesAreReadFromTheSourcesFiles()
    {
        run("CREATE TABLE src AS SELECT TINYINT '1' b, SMALLINT '2' s, 3 i, REAL '0.1' r, 1.5 n, TIMESTAMP '2024-01-02 03:04:05.678901' ts",
                "ALTER TABLE src ALTER COLUMN b SET DATA TYPE bigint",
                "ALTER TABLE src ALTER COLUMN s SET DATA TYPE integer",
                "ALTER TABLE src ALTER COLUMN i SET DATA TYPE bigint",
                "ALTER TABLE src ALTER COLUMN r SET DATA TYPE double",
                "ALTER TABLE src ALTER COLUMN n SET DATA TYPE decimal(25, 1)");
        String clone = asIceberg(source());

        for (String query : List.of("SELECT * FROM %s WHERE b = 1 AND i = 3 AND r > 0.1 AND n = 1.5", "SELECT min(ts), max(ts) FROM %s")) {
            assertThat(spark.assertAgrees(query.formatted(clone), lake.runner(), query.formatted(source()))).hasSize(1);
        }
    }

    @Test
    @Tag("slow")
    void theOldCalendarMillisecondsAndShreddedVariants()
    {
        String location = lake.newLocation();
        String table = Spark.table(location);
        try (Spark writer = Spark.startWith(Map.of("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY"))) {
            writer.sql("CREATE TABLE %s (id int, d date, ts timestamp, v variant) USING delta".formatted(table)
                    + " TBLPROPERTIES ('delta.enableVariantShredding' = 'true')");
            writer.sql("INSERT INTO %s SELECT 1, DATE '1000-01-01', NULL, NULL".formatted(table));
            writer.sql("INSERT INTO %s SELECT 2, NULL, TIMESTAMP '2024-01-02 03:04:05.678', parse_json('{\"a\":1}')".formatted(table));
            writer.sql("SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MILLIS");
            writer.sql("INSERT INTO %s SELECT 3, NULL, TIMESTAMP '2024-01-02 03:04:05.678', NULL".formatted(table));
        }
        String clone = asIceberg(location);

        assertThat(spark.sql("SELECT * FROM " + clone)).hasSize(3).containsExactlyInAnyOrderElementsOf(spark.read(location));
        assertThat(spark.sql("SELECT id FROM %s WHERE ts = TIMESTAMP '2024-01-02 03:04:05.678'".formatted(clone)))
                .containsExactlyInAnyOrder(row(2), row(3));
        spark.assertAgrees("SELECT * FROM " + table, lake.runner(), "SELECT * FROM iceberg.%s.c".formatted(schema));
    }

    private String source()
    {
        return schema + ".src";
    }

    private String asIceberg(String source)
    {
        run("CALL system.shallow_clone(source => '%s', target => '%s.c', format => 'iceberg')"
                .formatted(source, schema));
        return spark.icebergTable(lake.value(lake.inIceberg(session), "SELECT file FROM \"c$metadata_log_entries\""));
    }

    private void run(String... statements)
    {
        for (String sql : statements) {
            lake.execute(session, sql);
        }
    }
}
