package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark reads clones of Iceberg tables in both formats, and real metastores take our Iceberg commits.
 */
final class TestIcebergClones
{
    private final Lake lake = Lake.shared();

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    @Sampled(oneIn = 2)
    void sparkReadsBothFormats(int formatVersion)
    {
        Spark spark = Spark.shared();
        Session session = lake.newSchema();
        Session iceberg = lake.inIceberg(session);
        String schema = session.getSchema().orElseThrow();
        run(iceberg,
                """
                CREATE TABLE src WITH (format_version = %s, location = '%s', partitioning = ARRAY['p', 'tz', 'year(ts)']) AS
                SELECT CAST(id AS integer) id, 'a b%%' p, TIMESTAMP '2024-01-02 03:04:05.678901 UTC' tz, TIMESTAMP '2024-01-02 03:04:05.678901' ts, 'first' x, 'second' y,
                    REAL '0.1' r, CAST(1.5 AS decimal(5, 1)) n, CAST(ROW(id, ARRAY[ROW('e')]) AS row(a bigint, list array(row(e varchar)))) s
                FROM UNNEST(sequence(1, 6)) t(id)""".formatted(formatVersion, lake.newLocation()),
                "DELETE FROM src WHERE id = 2");
        run(session,
                "CALL system.shallow_clone('%s.src', '%1$s.as_delta')".formatted(schema),
                "CALL system.shallow_clone(source => '%s.src', target => '%1$s.thin', format => 'iceberg')".formatted(schema));
        run(iceberg,
                "ALTER TABLE src RENAME COLUMN x TO swap",
                "ALTER TABLE src RENAME COLUMN y TO x",
                "ALTER TABLE src RENAME COLUMN swap TO y",
                "ALTER TABLE src RENAME COLUMN s.a TO b",
                "ALTER TABLE src ALTER COLUMN id SET DATA TYPE bigint",
                "ALTER TABLE src ALTER COLUMN r SET DATA TYPE double",
                "ALTER TABLE src ALTER COLUMN n SET DATA TYPE decimal(25, 1)",
                "ALTER TABLE src SET PROPERTIES partitioning = ARRAY['p', %s]".formatted(formatVersion == 2 ? "'tz'" : "'bucket(id, 2)'"),
                "INSERT INTO src (id, p, x) VALUES (5000000000, 'c', 'second')");
        run(session,
                "CALL system.refresh_clone('%s.as_delta')".formatted(schema),
                "CALL system.refresh_clone('%s.thin')".formatted(schema),
                "CALL system.deep_clone(source => '%s.src', target => '%1$s.fat', format => 'iceberg')".formatted(schema));

        String query = "SELECT * FROM %s WHERE x = 'second' AND id <> 3 AND (n < 429496729.6 OR n IS NULL)";
        String source = query.formatted("iceberg.%s.src".formatted(schema));
        assertThat(spark.assertAgrees(query.formatted(Spark.table(lake.location(session, "as_delta"))), lake.runner(), source)).hasSize(5);
        for (String clone : List.of("thin", "fat")) {
            Object metadata = lake.value(iceberg, "SELECT max_by(file, timestamp) FROM \"%s$metadata_log_entries\"".formatted(clone));
            spark.assertAgrees(query.formatted(spark.icebergTable(metadata)), lake.runner(), source);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"thrift", "glue"})
    void commitsInRealMetastores(String metastore)
    {
        String catalog = metastore + "_beside_iceberg";
        Map<String, String> properties = new HashMap<>(metastore.equals("glue") ? Moto.shared().glueCatalogProperties() : HiveMetastore.shared().catalogProperties());
        lake.addCatalog(catalog, properties);
        properties.remove("hive.metastore");
        properties.put("iceberg.catalog.type", metastore.equals("glue") ? "GLUE" : "HIVE_METASTORE");
        lake.addIcebergCatalog("iceberg_on_" + metastore, properties);
        String schema = "s_" + randomNameSuffix();
        Session session = Session.builder(lake.runner().getDefaultSession()).setCatalog(catalog).setSchema(schema).build();
        Session iceberg = Session.builder(session).setCatalog("iceberg_on_" + metastore).build();
        String tags = "SELECT count(*) FROM \"src$refs\" WHERE type = 'TAG'";
        run(session, "CREATE SCHEMA %s WITH (location = '%s')".formatted(schema, lake.newLocation()));
        run(iceberg, "CREATE TABLE src AS SELECT 1 id");

        run(session, "CALL system.shallow_clone(source => '%s.src', target => '%1$s.copy', format => 'iceberg', pin_snapshot => true)".formatted(schema));
        run(iceberg, "ALTER TABLE src ADD COLUMN note varchar", "INSERT INTO src VALUES (2, 'b')");
        run(session, "CALL system.refresh_clone('%s.copy')".formatted(schema));
        run(iceberg, "INSERT INTO copy VALUES (3, 'c')");

        assertThat(lake.rows(iceberg, "SELECT * FROM copy")).containsExactlyInAnyOrder(Arrays.asList(1, null), List.of(2, "b"), List.of(3, "c"));
        assertThat(lake.value(iceberg, tags)).isEqualTo(1L);
        run(iceberg, "DROP TABLE copy");
        run(session, "CALL system.maintain_clones('%s')".formatted(schema));
        assertThat(lake.value(iceberg, tags)).isEqualTo(0L);
        assertThat(lake.value(iceberg, "SELECT sum(id) FROM src")).isEqualTo(3L);
    }

    private void run(Session session, String... statements)
    {
        for (String sql : statements) {
            lake.execute(session, sql);
        }
    }
}
