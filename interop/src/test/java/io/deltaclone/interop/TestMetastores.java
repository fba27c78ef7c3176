package io.deltaclone.interop;

import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.trino.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.Table;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static io.deltaclone.interop.Rows.row;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Our entries and Spark's in a real Hive metastore, and ours in Glue.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Sampled(oneIn = 2)
class TestMetastores
{
    private Spark spark;
    private Lake lake;

    @BeforeAll
    void start()
    {
        spark = Spark.startOn(HiveMetastore.shared());
        lake = Lake.shared();
        lake.addCatalog("thrift", HiveMetastore.shared().catalogProperties());
        lake.addCatalog("glue", Moto.shared().glueCatalogProperties());
    }

    @AfterAll
    void stop()
    {
        if (spark != null) {
            spark.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"thrift", "glue"})
    void lifeOfASchema(String catalog)
    {
        Session session = newSchema(catalog);
        String schema = session.getSchema().orElseThrow();
        String other = newSchema(catalog).getSchema().orElseThrow();
        run(session,
                "CREATE TABLE managed AS SELECT 1 x",
                "CREATE TABLE outside WITH (location = '%s') AS SELECT 2 x".formatted(lake.newLocation()),
                "CREATE VIEW v AS SELECT 3 x");
        Path managed = lake.tableFolder(session, "managed");
        Path outside = lake.tableFolder(session, "outside");

        run(session,
                "ALTER TABLE managed RENAME TO %s.m".formatted(other),
                "ALTER TABLE %s.m RENAME TO %s.m".formatted(other, schema),
                "ALTER TABLE outside RENAME TO o",
                "ALTER VIEW v RENAME TO w",
                "COMMENT ON VIEW w IS 'three'",
                "ALTER VIEW w REFRESH");
        assertThat(lake.rows(session, "SHOW TABLES")).containsExactly(List.of("m"), List.of("o"), List.of("w"));
        assertThat(lake.rows(session, "SELECT * FROM m, o, w")).containsExactly(List.of(1, 2, 3));
        assertThat(List.of(lake.tableFolder(session, "m"), lake.tableFolder(session, "o"))).containsExactly(managed, outside);
        assertThat(lake.rows(session, "SELECT count(*) FROM information_schema.columns WHERE table_schema = '%s'".formatted(schema))).containsExactly(List.of(3L));

        run(session, "CREATE TABLE kept AS SELECT 4 x");
        Path kept = lake.tableFolder(session, "kept");
        run(session, "CALL system.unregister_table('%s', 'kept')".formatted(schema), "DROP SCHEMA %s CASCADE".formatted(schema));
        assertThat(managed).doesNotExist();
        assertThat(outside.resolve("_delta_log")).isNotEmptyDirectory();
        assertThat(kept.resolve("_delta_log")).isNotEmptyDirectory();
        assertThat(lake.execute(session, "SHOW SCHEMAS").getOnlyColumnAsSet()).contains(other).doesNotContain(schema);
    }

    @Test
    @Tag("slow")
    void sparkUsesOurTablesByName()
    {
        // Without a location, so that the metastore chooses one
        Session session = lake.newSchema("thrift");
        String schema = session.getSchema().orElseThrow();
        run(session,
                "CREATE TABLE first WITH (partitioned_by = ARRAY['p']) AS SELECT 1 x, 'a b' p",
                "ALTER TABLE first RENAME TO managed",
                "CREATE TABLE outside WITH (location = '%s/with space 100%%') AS SELECT 2 x".formatted(lake.newLocation()),
                "CALL system.shallow_clone('%s.managed', '%1$s.copy')".formatted(schema));

        spark.sql("INSERT INTO %s.copy VALUES (3, 'c')".formatted(schema));

        assertThat(spark.sql("SELECT * FROM %s.managed, %1$s.outside".formatted(schema))).containsExactly(row(1, "a b", 2));
        assertThat(spark.assertAgrees("SELECT * FROM %s.copy".formatted(schema), lake.runner(), "SELECT * FROM thrift.%s.copy".formatted(schema)))
                .containsExactlyInAnyOrder(row(1, "a b"), row(3, "c"));
    }

    @Test
    void weUseSparksTablesByName()
    {
        Session session = newSchema("thrift");
        String schema = session.getSchema().orElseThrow();
        Path outside = lake.folder().resolve(schema + " from spark");
        spark.sql("CREATE TABLE %s.managed USING delta AS SELECT 1 x".formatted(schema));
        spark.sql("CREATE TABLE %s.outside USING delta LOCATION 'file:%s' AS SELECT 2 x".formatted(schema, outside));
        spark.sql("CREATE TABLE %s.plain (x int) USING parquet".formatted(schema));
        Path managed = lake.tableFolder(session, "managed");

        // This folder has the name of its table, which is when a Hive metastore would move it
        run(session, "ALTER TABLE managed RENAME TO renamed", "INSERT INTO renamed VALUES 3");
        assertThat(lake.tableFolder(session, "renamed")).isEqualTo(managed).hasFileName("managed");
        assertThat(spark.sql("SELECT sum(x) FROM %s.renamed".formatted(schema))).containsExactly(row(4));
        assertThat(lake.value(session, "SELECT x FROM outside")).isEqualTo(2);
        assertThatThrownBy(() -> run(session, "SELECT * FROM plain")).hasMessageContaining("plain is not a Delta Lake table: its format is parquet");

        run(session, "DROP TABLE renamed", "DROP TABLE outside");
        assertThat(managed).doesNotExist();
        assertThat(outside.resolve("_delta_log")).isNotEmptyDirectory();
    }

    @Test
    void glueEntries()
    {
        Session session = newSchema("glue");
        String schema = session.getSchema().orElseThrow();
        run(session, "CREATE TABLE t AS SELECT 1 x");
        String location = lake.location(session, "t");

        try (GlueClient glue = Moto.shared().client(GlueClient.builder())) {
            Table entry = glue.getTable(request -> request.databaseName(schema).name("t")).table();
            assertThat(entry.tableType()).isEqualTo("MANAGED_TABLE");
            assertThat(entry.parameters()).containsEntry("spark.sql.sources.provider", "DELTA");
            assertThat(entry.storageDescriptor().location()).isEqualTo(location);
            assertThat(entry.storageDescriptor().serdeInfo().parameters()).containsEntry("path", location);

            // As Spark leaves an entry in Glue: the location field holds a placeholder
            glue.createTable(request -> request.databaseName(schema).tableInput(table -> table
                    .name("from_spark")
                    .tableType("EXTERNAL_TABLE")
                    .parameters(Map.of("spark.sql.sources.provider", "delta", "EXTERNAL", "TRUE"))
                    .storageDescriptor(entry.storageDescriptor().toBuilder().location("s3://elsewhere/from_spark-__PLACEHOLDER__").build())));
            glue.createTable(request -> request.databaseName(schema).tableInput(table -> table.name("ice").tableType("EXTERNAL_TABLE").parameters(Map.of("table_type", "ICEBERG"))));
        }
        assertThat(lake.value(session, "SELECT x FROM from_spark")).isEqualTo(1);
        assertThatThrownBy(() -> run(session, "SELECT * FROM ice")).hasMessageContaining("its format is Iceberg");

        run(session, "CREATE SCHEMA %s_bare".formatted(schema));
        assertThatThrownBy(() -> run(session, "CREATE TABLE %s_bare.t (x integer)".formatted(schema))).hasMessageContaining("has no location");
    }

    private Session newSchema(String catalog)
    {
        String schema = "s_" + randomNameSuffix();
        lake.execute("CREATE SCHEMA %s.%s WITH (location = '%s')".formatted(catalog, schema, lake.newLocation()));
        return Session.builder(lake.runner().getDefaultSession()).setCatalog(catalog).setSchema(schema).build();
    }

    private void run(Session session, String... statements)
    {
        for (String sql : statements) {
            lake.execute(session, sql);
        }
    }
}
