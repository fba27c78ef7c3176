package io.deltaclone.trino.ddl;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_SCHEMA_CHANGE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_READ_ONLY;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

class TestTableAlteration
        extends SharedLakeTest
{
    @Test
    void renameAndDropNeedColumnMapping()
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT 1 a, CAST(ROW(2, 3) AS row(x integer, y integer)) s, 'one' p");
        for (String change : List.of("RENAME COLUMN a TO b", "DROP COLUMN a", "RENAME COLUMN s.x TO z", "DROP COLUMN s.x", "ALTER COLUMN s SET DATA TYPE row(x integer)")) {
            assertFails("ALTER TABLE t " + change, DELTA_CLONE_INVALID_SCHEMA_CHANGE, "column_mapping_mode = 'name'");
        }

        run("ALTER TABLE t SET PROPERTIES column_mapping_mode = 'name'",
                "ALTER TABLE t RENAME COLUMN p TO q",
                "ALTER TABLE t RENAME COLUMN s.x TO z",
                "ALTER TABLE t DROP COLUMN s.y",
                "ALTER TABLE t ADD COLUMN s.y integer",
                "ALTER TABLE t DROP COLUMN a",
                "ALTER TABLE t ADD COLUMN a integer FIRST",
                "INSERT INTO t VALUES (4, ROW(5, 6), 'two')");

        assertThat(rows("SELECT a, s.z, s.y, q FROM t ORDER BY q")).containsExactly(row(null, 2, null, "one"), row(4, 5, 6, "two"));
        assertFails("ALTER TABLE t SET PROPERTIES column_mapping_mode = 'none'", DELTA_CLONE_INVALID_PROPERTY, "CREATE TABLE AS");
        assertFails("ALTER TABLE t SET PROPERTIES column_mapping_mode = DEFAULT", DELTA_CLONE_INVALID_PROPERTY, "CREATE TABLE AS");
        assertFails("ALTER TABLE t DROP COLUMN q", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "partitioned");
        run("ALTER TABLE t DROP COLUMN a");
        assertFails("ALTER TABLE t DROP COLUMN s", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "Add another");
    }

    @Test
    void widenedTypesKeepTheirValuesAndStillPrune()
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p', 'q']) AS SELECT TINYINT '1' a, REAL '10.3' b, DATE '2026-01-02' c, 1.5 d, 7 e, MAP(ARRAY[1], ARRAY[ARRAY[2]]) m, 3 p, 4 q");
        Map.of("a", "bigint", "b", "double", "c", "timestamp", "d", "decimal(30,4)", "e", "decimal(12,2)", "m", "map(bigint, array(double))", "p", "bigint")
                .forEach((column, type) -> run("ALTER TABLE t ALTER COLUMN %s SET DATA TYPE %s".formatted(column, type)));

        assertThat(value("SELECT count(*) FROM t WHERE a = 1 AND b = CAST(REAL '10.3' AS double) AND c = TIMESTAMP '2026-01-02 00:00' AND d = 1.5 AND e = 7 AND m[1][1] = 2 AND p = 3")).isEqualTo(1L);
        assertThat(column("SELECT value FROM \"t$properties\" WHERE key = 'delta.enableTypeWidening'")).containsExactly("true");
        Map.of("a", "integer", "b", "real", "c", "timestamp with time zone", "d", "decimal(30,5)", "e", "varchar", "p", "double")
                .forEach((column, type) -> assertFails("ALTER TABLE t ALTER COLUMN %s SET DATA TYPE %s".formatted(column, type), DELTA_CLONE_INVALID_SCHEMA_CHANGE, "can only widen"));
        assertFails("ALTER TABLE t ALTER COLUMN q SET DATA TYPE double", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "partitioned");
        run("ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['delta.enableTypeWidening'], ARRAY['false'])");
        assertFails("ALTER TABLE t ALTER COLUMN q SET DATA TYPE bigint", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "switched off");
    }

    @Test
    void columnsThatOldRowsWouldBreakAreRefused()
    {
        run("CREATE TABLE t AS SELECT 1 a");
        assertFails("ALTER TABLE t ADD COLUMN b integer NOT NULL", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "without NOT NULL");
        assertFails("ALTER TABLE t ADD COLUMN b integer DEFAULT 5", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "SET DEFAULT");
        run("ALTER TABLE t ADD COLUMN b integer", "ALTER TABLE t ALTER COLUMN b SET DEFAULT 5", "INSERT INTO t (a) VALUES 2", "ALTER TABLE t ALTER COLUMN b DROP DEFAULT", "INSERT INTO t (a) VALUES 3");
        assertThat(column("SELECT b FROM t ORDER BY a")).containsExactly(null, 5, null);
    }

    @Test
    void propertiesAreSetAndRemoved()
    {
        run("CREATE TABLE t (a integer)",
                "ALTER TABLE t SET PROPERTIES checkpoint_interval = 4, change_data_feed_enabled = true, extra_properties = MAP(ARRAY['team', 'DELTA.APPENDONLY'], ARRAY['\"a\\b\"', 'TRUE'])");
        assertThat(rows("SELECT * FROM \"t$properties\"")).contains(row("delta.checkpointInterval", "4"), row("delta.enableChangeDataFeed", "true"), row("team", "\"a\\b\""), row("delta.appendOnly", "true"));

        run("ALTER TABLE t SET PROPERTIES checkpoint_interval = DEFAULT, extra_properties = MAP(ARRAY['delta.appendonly'], ARRAY[CAST(NULL AS varchar)])");
        assertThat(column("SELECT key FROM \"t$properties\"")).contains("team").doesNotContain("delta.checkpointInterval", "delta.appendOnly");

        run("ALTER TABLE t SET PROPERTIES column_mapping_mode = 'name'");
        assertFails("ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['delta.columnMapping.maxColumnId'], ARRAY[CAST(NULL AS varchar)])", DELTA_CLONE_INVALID_PROPERTY, "maxColumnId");
        assertFails("ALTER TABLE t SET PROPERTIES extra_properties = DEFAULT", INVALID_TABLE_PROPERTY, "NULL");
        assertFails("ALTER TABLE t SET PROPERTIES partitioned_by = ARRAY['a']", NOT_SUPPORTED, "partitioned_by");
        assertFails("ALTER TABLE t SET PROPERTIES location = '/elsewhere'", NOT_SUPPORTED, "location");
    }

    @Test
    void clusteringColumnStaysInEitherSpelling()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 a, 2 b, 3 c", "ALTER TABLE t SET PROPERTIES column_mapping_mode = 'name'");
        ObjectNode domain = JsonNodeFactory.instance.objectNode()
                .put("domain", "delta.clustering")
                .put("configuration", "{\"clusteringColumns\":[[\"a\"],{\"physicalName\":[\"b\"]}]}")
                .put("removed", false);
        commit("t",
                "{\"protocol\":{\"minReaderVersion\":2,\"minWriterVersion\":7,\"writerFeatures\":[\"clustering\",\"columnMapping\",\"domainMetadata\"]}}",
                "{\"domainMetadata\":" + domain + "}");

        assertFails("ALTER TABLE t DROP COLUMN a", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "clustered by it");
        assertFails("ALTER TABLE t DROP COLUMN b", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "clustered by it");
        run("ALTER TABLE t DROP COLUMN c");
        assertThat(rows("SELECT * FROM t")).containsExactly(row(1, 2));
    }

    @Test
    void constraintHoldsItsColumnInAnyLetterCase()
            throws IOException
    {
        run("CREATE TABLE t WITH (column_mapping_mode = 'name') AS SELECT 1 a, 2 b");
        ObjectNode metadata = (ObjectNode) actions("t", "metaData").getLast();
        metadata.withObjectProperty("configuration").put("Delta.Constraints.positive", "a > 0");
        commit("t", "{\"metaData\":" + metadata + "}");

        assertFails("INSERT INTO t VALUES (0, 3)", CONSTRAINT_VIOLATION, "positive");
        for (String change : List.of("DROP COLUMN a", "RENAME COLUMN a TO c", "ALTER COLUMN a SET DATA TYPE bigint")) {
            assertFails("ALTER TABLE t " + change, DELTA_CLONE_INVALID_SCHEMA_CHANGE, "the constraint positive");
        }
        run("ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['Delta.Constraints.positive'], ARRAY[CAST(NULL AS varchar)])", "ALTER TABLE t DROP COLUMN a");
        assertThat(rows("SELECT * FROM t")).containsExactly(row(2));
    }

    @Test
    void changeFeedKeepsItsColumnNames()
    {
        run("CREATE TABLE t (a integer) WITH (change_data_feed_enabled = true, column_mapping_mode = 'name')");
        assertFails("ALTER TABLE t ADD COLUMN _change_type varchar", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "'_change_type' belongs to the change data feed");
        assertFails("ALTER TABLE t RENAME COLUMN a TO _commit_version", DELTA_CLONE_INVALID_SCHEMA_CHANGE, "'_commit_version' belongs to the change data feed");
    }

    @Test
    void copyOfAnArchiveHasItsOwnSwitches()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 a");
        ObjectNode metadata = (ObjectNode) actions("t", "metaData").getLast();
        metadata.withObjectProperty("configuration").put("clone.tableId", "another").put("clone.readOnly", "true").put("clone.expiresAt", "2001-01-01T00:00:00Z");
        commit("t", "{\"metaData\":" + metadata + "}");
        assertThat((String) value("SHOW CREATE TABLE t")).doesNotContain("read_only", "expires_at");

        run("ALTER TABLE t SET PROPERTIES read_only = true");
        assertThat(actions("t", "metaData").getLast().get("configuration")).hasToString("{\"clone.readOnly\":\"true\"}");
        assertFails("INSERT INTO t VALUES 2", DELTA_CLONE_READ_ONLY, "read-only");
    }

    @Test
    void readOnlyTableChangesOnlyItsOwnSwitches()
    {
        run("CREATE TABLE t AS SELECT 1 a", "ALTER TABLE t SET PROPERTIES read_only = true");
        for (String statement : List.of("ALTER TABLE t ADD COLUMN b integer", "COMMENT ON TABLE t IS 'x'", "ALTER TABLE t SET PROPERTIES checkpoint_interval = 2", "INSERT INTO t VALUES 2")) {
            assertFails(statement, DELTA_CLONE_READ_ONLY, "read_only = false");
        }
        assertFails(
                "ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['delta.feature.variantType'], ARRAY['supported'])",
                DELTA_CLONE_READ_ONLY,
                "read_only = false");
        run("ALTER TABLE t SET PROPERTIES expires_at = '2999-06-01 europe/zurich'");
        assertThat((String) value("SHOW CREATE TABLE t")).contains("read_only = true", "expires_at = '2999-05-31T22:00:00Z'");

        run("ALTER TABLE t SET PROPERTIES read_only = false, expires_at = DEFAULT", "INSERT INTO t VALUES 2");
        assertThat((String) value("SHOW CREATE TABLE t")).doesNotContain("expires_at");
    }
}
