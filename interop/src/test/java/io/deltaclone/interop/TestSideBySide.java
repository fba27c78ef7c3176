package io.deltaclone.interop;

import com.google.common.base.Splitter;
import io.deltaclone.testing.Docs;
import io.deltaclone.testing.Lake;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Trino 476's Delta connector and this one, with the compatible types, each on its own metastore and both on one MinIO.
 */
@Tag("slow")
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestSideBySide
{
    private static final String SCRIPT =
            """
            CREATE TABLE every (b boolean, i1 tinyint, i2 smallint, i4 integer, i8 bigint, r real, d double, n decimal(5,2),
                wide decimal(30,4),
                s varchar(3), bytes varbinary, day date, local timestamp(3), zoned timestamp(3) with time zone,
                list array(integer), pairs map(varchar, double), nested row(x bigint, zoned timestamp(3) with time zone))
                COMMENT 'All types' WITH (location = 'FOLDER/every');
            INSERT INTO every VALUES (true, 1, 2, 3, 4, 1.5, 2.5, 1.25, 123456789012345678901.5, 'abc', X'00ff', DATE '1500-01-02',
                TIMESTAMP '2026-01-02 03:04:05.678', TIMESTAMP '2026-01-02 03:04:05.678 +02:00', ARRAY[1, NULL],
                MAP(ARRAY['k'], ARRAY[1e0]),
                ROW(1, TIMESTAMP '1969-12-31 23:59:59.999 UTC'));
            INSERT INTO every (i4) VALUES 5;
            SELECT * FROM every ORDER BY i4;
            DESCRIBE every;
            UPDATE every SET s = 'new', zoned = zoned + INTERVAL '1' DAY WHERE nested.x = 1;
            SELECT * FROM every WHERE zoned = TIMESTAMP '2026-01-03 01:04:05.678 UTC';
            SELECT "$file_size" > 0, "$file_modified_time" < now(), typeof("$path"), typeof("$file_modified_time") FROM every;
            CREATE TABLE sales
                WITH (location = 'FOLDER/sales', partitioned_by = ARRAY['status'], change_data_feed_enabled = true,
                    column_mapping_mode = 'name')
                AS SELECT orderkey, totalprice, orderdate, clerk, CAST(orderdate AS timestamp(3) with time zone) placed, orderstatus status
                FROM tpch.tiny.orders WHERE orderkey < 1000;
            SHOW STATS FOR sales;
            INSERT INTO sales SELECT orderkey + 1000, totalprice, orderdate, 'other', placed, status FROM sales WHERE orderkey < 100;
            SHOW STATS FOR sales;
            SELECT partition, file_count, data.orderkey, data.placed FROM "sales$partitions" ORDER BY partition;
            DELETE FROM sales WHERE orderkey BETWEEN 10 AND 40;
            MERGE INTO sales t USING (VALUES 1, 2, -1) s(k) ON t.orderkey = s.k
                WHEN MATCHED AND k = 1 THEN UPDATE SET totalprice = 0 WHEN MATCHED THEN DELETE
                WHEN NOT MATCHED THEN INSERT (orderkey, status) VALUES (k, 'N');
            SELECT orderkey, totalprice, placed, status, _change_type, _commit_version, typeof(_commit_timestamp)
                FROM TABLE(system.table_changes('s', 'sales', 1)) ORDER BY orderkey, _change_type;
            SELECT count(*), sum(orderkey) FROM sales FOR VERSION AS OF 1;
            SELECT * FROM "sales$history" WHERE version < 0;
            SELECT version, is_blind_append FROM "sales$history" WHERE version > 1 ORDER BY version;
            SELECT * FROM "sales$transactions" WHERE version < 0;
            SELECT count(*), array_agg(json_extract(action, '$.metaData.partitionColumns'))
                FILTER (WHERE json_extract(action, '$.metaData.id') IS NOT NULL)
                FROM "sales$transactions", UNNEST(CAST(transaction AS array(json))) t(action)
                WHERE coalesce(json_extract(action, '$.metaData.id'), json_extract(action, '$.commitInfo.operation')) IS NOT NULL;
            SELECT * FROM "sales$properties" WHERE key IN ('delta.columnMapping.mode', 'delta.enableChangeDataFeed') ORDER BY key;
            ALTER TABLE sales DROP COLUMN orderdate;
            ALTER TABLE sales ADD COLUMN note varchar COMMENT 'Free text';
            COMMENT ON TABLE sales IS 'Orders';
            CALL system.drop_extended_stats('s', 'sales');
            ANALYZE sales WITH (columns = ARRAY['clerk', 'orderkey']);
            SHOW STATS FOR (SELECT clerk, orderkey, totalprice FROM sales);
            CREATE VIEW latest AS SELECT status, max(placed) placed, count(*) n FROM sales GROUP BY status;
            SELECT * FROM latest ORDER BY status;
            SELECT table_name, column_name, data_type, is_nullable FROM information_schema.columns WHERE table_schema = 's' ORDER BY 1, 2;
            SELECT table_name, comment FROM system.metadata.table_comments
                WHERE catalog_name = current_catalog AND schema_name = 's' ORDER BY 1;
            CREATE TABLE masked (id integer NOT NULL) WITH (location = 'FOLDER/masked', deletion_vectors_enabled = true,
                column_mapping_mode = 'id');
            INSERT INTO masked VALUES 1, 2, 3;
            DELETE FROM masked WHERE id = 2;
            ALTER TABLE masked RENAME COLUMN id TO renamed;
            SELECT * FROM masked ORDER BY renamed;
            CREATE OR REPLACE TABLE every WITH (location = 'FOLDER/every') AS SELECT 1 id;
            SELECT * FROM every;
            TRUNCATE TABLE every;
            CALL system.vacuum('s', 'every', '7d');
            SELECT count(*) FROM every;
            DROP VIEW latest;
            DROP TABLE every;
            SHOW TABLES""";

    private final String catalog = "beside_" + randomNameSuffix();
    private OwnConnector own;
    private Connection theirs;
    private Connection ours;
    private String bucket;

    /**
     * @param count of the rows that were changed; -1 for a query
     */
    private record Answer(long count, List<String> types, List<List<String>> rows) {}

    @BeforeAll
    void start()
            throws IOException, SQLException
    {
        OwnConnector.assumeInstalled();
        bucket = Minio.shared().createBucket();
        own = new OwnConnector();
        theirs = own.connection();
        Map<String, String> properties = new HashMap<>(Minio.shared().catalogProperties());
        properties.put("delta.clone.type-mapping", "compatible");
        Lake.shared().addCatalog(catalog, properties);
        String url = "jdbc:trino://%s/%s/s".formatted(Lake.shared().runner().getCoordinator().getAddress(), catalog);
        ours = DriverManager.getConnection(url, "tester", null);
        for (String schema : List.of("s", "shared")) {
            run(theirs, "CREATE SCHEMA " + schema);
            run(ours, "CREATE SCHEMA " + schema);
        }
    }

    @AfterAll
    void stop()
            throws SQLException
    {
        try (OwnConnector _ = own) {
            if (ours != null) {
                ours.close();
            }
        }
    }

    @Test
    void oneScriptGivesTheSameAnswers()
    {
        SoftAssertions all = new SoftAssertions();
        for (String sql : Splitter.on(';').trimResults().split(SCRIPT)) {
            all.assertThatCode(() -> {
                Answer expected = run(theirs, sql.replace("FOLDER", "s3://%s/theirs".formatted(bucket)));
                all.assertThat(run(ours, sql.replace("FOLDER", "s3://%s/ours".formatted(bucket)))).as(sql).isEqualTo(expected);
            }).as(sql).doesNotThrowAnyException();
        }
        all.assertAll();
    }

    @Test
    void eachReadsAndAddsToTheOthersStatistics()
            throws SQLException
    {
        String rows = "SELECT orderkey, clerk, totalprice, orderdate FROM tpch.tiny.orders WHERE orderkey % 4 = ";
        for (Connection first : List.of(ours, theirs)) {
            Connection second = first == ours ? theirs : ours;
            String table = first == ours ? "by_us" : "by_them";
            String location = "s3://%s/%s".formatted(bucket, table);
            run(first, "CREATE TABLE shared.%s WITH (location = '%s', column_mapping_mode = 'name') AS %s0"
                    .formatted(table, location, rows));
            run(second, "CALL system.register_table('shared', '%s', '%s')".formatted(table, location));
            assertDistinctKeys(table, 3750);
            run(second, "INSERT INTO shared.%s %s1".formatted(table, rows));
            assertDistinctKeys(table, 7500);
            run(first, "SET SESSION %s.extended_statistics_collect_on_write = false".formatted(first.getCatalog()));
            run(first, "INSERT INTO shared.%s %s2".formatted(table, rows));
            run(first, "RESET SESSION %s.extended_statistics_collect_on_write".formatted(first.getCatalog()));
            assertDistinctKeys(table, 7500);
            run(first, "ANALYZE shared." + table);
            assertDistinctKeys(table, 11250);
        }
    }

    private void assertDistinctKeys(String table, double expected)
            throws SQLException
    {
        run(theirs, "CALL system.flush_metadata_cache()");
        Answer statistics = run(ours, "SHOW STATS FOR shared." + table);
        assertThat(statistics).isEqualTo(run(theirs, "SHOW STATS FOR shared." + table));
        assertThat(Double.parseDouble(statistics.rows().getFirst().get(2))).isBetween(0.95 * expected, 1.05 * expected);
    }

    @Test
    void microsecondsAndVariantsLookAlike()
            throws SQLException
    {
        String exact = "exact_" + randomNameSuffix();
        Lake.shared().addCatalog(exact, Minio.shared().catalogProperties());
        String location = "s3://%s/exact".formatted(bucket);
        run(ours, "CREATE SCHEMA %s.s".formatted(exact));
        run(ours,
                """
                CREATE TABLE %s.s.t WITH (location = '%s') AS
                SELECT zoned, CAST(CAST(ROW(zoned, 1.50, DATE '2026-01-02', ARRAY['a']) AS
                    row(zoned timestamp(6) with time zone, n decimal(3,2), day date, list array(varchar))) AS variant) v
                FROM (VALUES TIMESTAMP '2026-01-01 00:00:00.123499 UTC', TIMESTAMP '2026-01-01 00:00:00.123500 UTC',
                    TIMESTAMP '1960-01-01 00:00:00.999999 UTC') t(zoned)""".formatted(exact, location));
        for (Connection connection : List.of(ours, theirs)) {
            run(connection, "CALL system.register_table('shared', 'exact', '%s')".formatted(location));
        }
        String query = "SELECT * FROM shared.exact ORDER BY zoned";
        assertThat(run(ours, query)).isEqualTo(run(theirs, query));
    }

    @Test
    void everySessionPropertyIsThereOrListedAsMissing()
            throws SQLException
    {
        String missing = Docs.text("docs/reference/compatibility.md").split("## What is missing")[1];
        List<String> present = sessionProperties(ours);
        assertThat(sessionProperties(theirs)).isNotEmpty().allMatch(name -> present.contains(name) != missing.contains("`" + name + "`"));
    }

    private static List<String> sessionProperties(Connection connection)
            throws SQLException
    {
        return run(connection, "SHOW SESSION LIKE '%s.%%'".formatted(connection.getCatalog())).rows().stream()
                .map(row -> row.getFirst().replaceFirst(".*\\.", ""))
                .toList();
    }

    private static Answer run(Connection connection, String sql)
            throws SQLException
    {
        try (Statement statement = connection.createStatement()) {
            if (!statement.execute(sql)) {
                return new Answer(statement.getLargeUpdateCount(), List.of(), List.of());
            }
            ResultSetMetaData columns = statement.getResultSet().getMetaData();
            List<String> types = new ArrayList<>();
            for (int column = 1; column <= columns.getColumnCount(); column++) {
                types.add(columns.getColumnName(column) + " " + columns.getColumnTypeName(column));
            }
            List<List<String>> rows = new ArrayList<>();
            for (List<Object> row : Rows.of(statement.getResultSet())) {
                // Trino 483 quotes the fields' names when it prints a row type
                rows.add(row.stream().map(value -> String.valueOf(value).replaceAll("\"(\\w+)\" ", "$1 ")).toList());
            }
            return new Answer(-1, types, rows);
        }
    }
}
