package io.deltaclone.interop;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.deltaclone.testing.Docs;
import io.deltaclone.testing.HiveCatalogs;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

/**
 * Runs every SQL and Python example of the docs. Each page's SQL runs in order, in a catalog of its own, with a folder for each bucket.
 */
final class TestDocExamples
{
    private static final String FOR_EVERY_PAGE =
            """
            CREATE SCHEMA prod; CREATE SCHEMA dr; CREATE SCHEMA sales;
            CREATE TABLE prod.orders AS SELECT orderkey, custkey, orderstatus, totalprice, orderdate FROM tpch.tiny.orders WHERE orderkey < 100;
            """;
    // What an example takes for granted, by how it starts
    private static final Map<String, String> GIVEN = ImmutableMap.<String, String>builder()
            .put("CALL system.shallow_clone('prod.orders', 'dev.orders')", "CREATE SCHEMA dev")
            .put("CALL prod.system.shallow_clone(", "CREATE SCHEMA prod.sales; CREATE SCHEMA dev.sales; CREATE TABLE prod.sales.orders AS SELECT 1 id")
            .put("CALL system.shallow_clone(source => 'prod.orders', target => 'backup.orders'", "CREATE SCHEMA backup; DELETE FROM prod.orders WHERE orderkey = 1")
            .put("CALL system.deep_clone(source => 'prod.orders', target => 'archive.", "CREATE SCHEMA archive")
            .put("ALTER TABLE dev.orders EXECUTE detach;", "CALL system.clone_schema('prod', 'dev')")
            .put("SELECT * FROM orders FOR VERSION AS OF 12", "CREATE TABLE orders (id bigint);" + "INSERT INTO orders VALUES 1;".repeat(12))
            .put("SELECT * FROM TABLE(system.table_changes(", "CREATE TABLE sales.orders (id bigint) WITH (change_data_feed_enabled = true);" + "INSERT INTO sales.orders VALUES 1;".repeat(5))
            .put("CALL system.shallow_clone('prod.events', 'dev.events_delta')", "CREATE SCHEMA dev; CREATE TABLE iceberg.prod.events AS SELECT 1 id")
            .put("CALL system.shallow_clone('legacy.events'",
                    """
                    CREATE SCHEMA legacy; CREATE SCHEMA lake; CREATE TABLE hive.legacy.events AS SELECT 1 id;
                    CREATE TABLE hive.legacy.landed WITH (external_location = 's3://landing/orders') AS SELECT 1 id""")
            .put("CREATE SCHEMA mine", "CREATE TABLE events WITH (location = 'file:///home/me/delta/events') AS SELECT 1 id; CALL system.unregister_table('main', 'events')")
            .put("CREATE TABLE dev.events", "CREATE SCHEMA dev")
            .put("CALL system.register_table(schema_name => 'prod'", "DROP TABLE prod.orders; CREATE TABLE lost WITH (location = 's3://lake/orders') AS SELECT 1 id; DROP TABLE lost")
            .put("ALTER TABLE t SET PROPERTIES", "CALL system.shallow_clone('dev.events', 'main.t')")
            .put("CALL system.shallow_clone('prod.orders', 'staging.orders')",
                    """
                    CREATE SCHEMA staging; CREATE SCHEMA landing; CREATE TABLE landing.orders AS SELECT * FROM prod.orders;
                    UPDATE prod.orders SET orderdate = DATE '2026-12-01' WHERE orderkey = 1""")
            .put("SELECT * FROM TABLE(system.changed_rows('prod.orders', 'staging.orders'))",
                    "CALL system.shallow_clone('prod.orders', 'staging.orders');" + "INSERT INTO prod.orders (orderkey) VALUES 1;".repeat(7))
            .put("CREATE OR REPLACE TABLE dev.big_orders",
                    """
                    CREATE SCHEMA dev; CREATE TABLE dev.orders (id bigint, total double, day date) WITH (partitioned_by = ARRAY['day']);
                    CREATE TABLE dev.fixes AS SELECT 1 id, 5e0 total""")
            .buildOrThrow();

    private final Lake lake = Lake.shared();

    static List<String> pagesWithSql()
            throws IOException
    {
        return Docs.pages().stream().filter(page -> !Docs.blocks(page, "sql").isEmpty()).toList();
    }

    @BeforeAll
    static void addNamedCatalogs()
    {
        Lake.shared().addCatalog("prod", Map.of());
        Lake.shared().addCatalog("dev", Map.of("delta.clone.accept-from", "prod"));
    }

    @ParameterizedTest
    @MethodSource("pagesWithSql")
    void testSql(String page)
            throws IOException
    {
        String catalog = "docs_" + randomNameSuffix();
        lake.addCatalog(catalog, Map.of("delta.clone.registry-location", lake.newLocation()));
        if (page.endsWith("iceberg.md")) {
            lake.addIcebergCatalog(catalog + "_iceberg", Map.of("iceberg.catalog.type", "TESTING_FILE_METASTORE", "hive.metastore.catalog.dir", "local://" + lake.folder().resolve(catalog)));
        }
        Session session = Session.builder(lake.runner().getDefaultSession()).setCatalog(catalog).build();
        String stores = lake.newLocation();
        run(session, stores, "CREATE SCHEMA main;" + FOR_EVERY_PAGE);
        for (String example : Docs.blocks(page, "sql")) {
            GIVEN.forEach((start, given) -> run(session, stores, example.startsWith(start) ? given : ""));
            if (example.contains("FOR TIMESTAMP AS OF")) {
                Files.setLastModifiedTime(lake.tableFolder(session, "orders").resolve("_delta_log/00000000000000000000.json"), FileTime.fromMillis(0));
            }
            run(session, stores, example);
        }
    }

    @Test
    void testPython()
            throws IOException, SQLException
    {
        RealServer server = RealServer.shared();
        server.sql("lake", "CREATE SCHEMA tour");
        server.sql("lake", "CREATE TABLE tour.orders AS SELECT * FROM (VALUES 'F', 'O', 'F') t(orderstatus)");
        String example = getOnlyElement(Docs.blocks("docs/guides.md", "python")).replace("port=8080", "port=" + server.port());
        try (ChildProcess python = ChildProcess.startServer("python", List.of(Tools.program("python"), "-s", "-c", example), Map.of())) {
            assertThat(python.awaitExit()).as(python.log()).isZero();
            assertThat(python.log()).containsSubsequence("[['delete', 2]]", "TABLE_ALREADY_EXISTS");
        }
        server.sql("lake", "DROP SCHEMA tour CASCADE");
    }

    private void run(Session session, String stores, String script)
    {
        String local = script.replaceAll("--.*", "").replaceAll("'(s3://|file:///home/)", "'" + stores + "/").replace(" iceberg.", " " + session.getCatalog().orElseThrow() + "_iceberg.");
        if (local.contains(" hive.")) {
            local = local.replace(" hive.", " " + HiveCatalogs.beside(session.getCatalog().orElseThrow()) + ".");
        }
        for (String statement : Splitter.on(';').trimResults().omitEmptyStrings().split(local)) {
            assertThatCode(() -> lake.execute(session, statement)).as(statement).doesNotThrowAnyException();
        }
    }
}
