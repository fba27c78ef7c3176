package io.deltaclone.trino.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.scan.ScanTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CHANGE_FEED_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

final class TestTableChanges
        extends ScanTest
{
    private String changes(String since)
    {
        return "SELECT _commit_version, _change_type, id FROM TABLE(system.table_changes('%s', 't', %s))".formatted(schema, since);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyKindOfChange(boolean vectors)
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p'], change_data_feed_enabled = true, deletion_vectors_enabled = %s) AS SELECT * FROM (VALUES (1, 'a'), (2, 'a'), (3, 'b')) AS v(id, p)".formatted(vectors),
                "UPDATE t SET id = 20 WHERE id = 2",
                "ALTER TABLE t EXECUTE optimize",
                "DELETE FROM t WHERE p = 'b'",
                "DELETE FROM t WHERE id = 1");
        long last = (long) value("SELECT max(version) FROM \"t$history\"");

        assertThat(rows(changes("NULL"))).containsExactlyInAnyOrder(
                row(0L, "insert", 1),
                row(0L, "insert", 2),
                row(0L, "insert", 3),
                row(1L, "update_preimage", 2),
                row(1L, "update_postimage", 20),
                row(last - 1, "delete", 3),
                row(last, "delete", 1));
        assertThat(rows(changes(String.valueOf(last - 1)))).containsExactly(row(last, "delete", 1));
        assertThat(rows(changes(String.valueOf(last)))).isEmpty();
        assertThat(rows(
                """
                SELECT p, _commit_timestamp = timestamp
                FROM TABLE(system.table_changes(schema_name => '%s', table_name => 'T')) JOIN "t$history" ON version = _commit_version WHERE id = 3""".formatted(schema)))
                .containsExactly(row("b", true), row("b", true));
    }

    @Test
    void vectorsAloneTellTheChange()
            throws IOException
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2, 3, 4) AS v(id)",
                "DELETE FROM t WHERE id = 1",
                "DELETE FROM t WHERE id = 2",
                "ALTER TABLE t SET PROPERTIES change_data_feed_enabled = true");
        List<JsonNode> adds = actions("t", "add");
        JsonNode none = adds.get(0);
        JsonNode one = adds.get(1);
        JsonNode two = adds.get(2);
        commit("t", action("remove", two), action("add", one));
        commit("t", action("add", none), action("remove", one));
        commit("t", action("remove", none), action("add", one));
        commit("t", action("remove", one), action("add", two));
        commit("t", action("remove", ((ObjectNode) two).without(List.of("size", "partitionValues"))));

        assertThat(rows(changes("3"))).containsExactlyInAnyOrder(
                row(4L, "insert", 2), row(5L, "insert", 1), row(6L, "delete", 1), row(7L, "delete", 2), row(8L, "delete", 3), row(8L, "delete", 4));
        assertFails(changes("1"), DELTA_CLONE_CHANGE_FEED_UNAVAILABLE, "version 2", "feed was off", "since_version => 2");
    }

    @Test
    void inheritedRowsOfACloneAreInserts()
    {
        run("CREATE TABLE origin WITH (change_data_feed_enabled = true, deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2, 3) AS v(id)",
                "DELETE FROM origin WHERE id = 2",
                "CALL system.shallow_clone('%1$s.origin', '%1$s.t')".formatted(schema),
                "INSERT INTO t VALUES 4");

        assertThat(rows(changes("NULL"))).containsExactlyInAnyOrder(row(0L, "insert", 1), row(0L, "insert", 3), row(1L, "insert", 4));
    }

    @Test
    void rowsTakeTheLatestColumns()
    {
        run("CREATE TABLE t WITH (change_data_feed_enabled = true, column_mapping_mode = 'name') AS SELECT 1 old, 2 dropped",
                "ALTER TABLE t RENAME COLUMN old TO id",
                "ALTER TABLE t ALTER COLUMN id SET DATA TYPE bigint",
                "ALTER TABLE t DROP COLUMN dropped",
                "ALTER TABLE t ADD COLUMN added varchar");
        assertThat(rows("SELECT id, added FROM TABLE(system.table_changes('%s', 't'))".formatted(schema))).containsExactly(row(1L, null));

        run("CREATE OR REPLACE TABLE t WITH (change_data_feed_enabled = true, column_mapping_mode = 'name') AS SELECT 'text' id", "INSERT INTO t VALUES 'more'");
        assertFails(changes("4"), DELTA_CLONE_CHANGE_FEED_UNAVAILABLE, "version 5", "do not fit");
        assertThat(rows(changes("5"))).containsExactly(row(6L, "insert", "more"));
    }

    @Test
    void mergeThatOnlyCopiesRowsChangesNothing()
            throws IOException
    {
        run("CREATE TABLE t WITH (change_data_feed_enabled = true) AS SELECT 1 id");
        ObjectNode original = (ObjectNode) actions("t", "add").getFirst();
        ObjectNode copy = original.deepCopy().put("path", "copy.parquet");
        Files.copy(folder("t").resolve(original.get("path").asText()), folder("t").resolve("copy.parquet"));
        String merge =
                """
                {"commitInfo":{"operation":"MERGE","operationMetrics":{"numTargetRowsInserted":"0","numTargetRowsUpdated":"0","numTargetRowsDeleted":"%s"}}}""";
        commit("t", merge.formatted(0), action("remove", original), action("add", copy));
        commit("t", merge.formatted(1), action("remove", copy));

        assertThat(rows(changes("0"))).containsExactly(row(2L, "delete", 1));
    }

    @Test
    void idThatPassesToAnotherColumnIsRefused()
            throws IOException
    {
        run("CREATE TABLE t WITH (change_data_feed_enabled = true, column_mapping_mode = 'id') AS SELECT 1 secret");
        restateMetadata("t", metadata -> metadata.put("schemaString", metadata.get("schemaString").asText().replace("secret", "id").replace("col-", "other-")));

        assertFails(changes("NULL"), DELTA_CLONE_CHANGE_FEED_UNAVAILABLE, "version 0", "do not fit");
    }

    @Test
    void mappingThatIsSwitchedOnWithinTheRange()
            throws IOException
    {
        run("CREATE TABLE t WITH (column_mapping_mode = 'none') AS SELECT 1 old");
        ObjectNode metadata = (ObjectNode) actions("t", "metaData").getLast();
        metadata.put("schemaString",
                """
                {"type":"struct","fields":[{"name":"id","type":"integer","nullable":true,"metadata":{"delta.columnMapping.id":1,"delta.columnMapping.physicalName":"old"}}]}""");
        metadata.withObjectProperty("configuration").put("delta.columnMapping.mode", "name").put("delta.columnMapping.maxColumnId", "1");
        commit("t", "{\"protocol\":{\"minReaderVersion\":2,\"minWriterVersion\":5}}", action("metaData", metadata));
        run("INSERT INTO t VALUES 2");

        assertThat(rows(changes("NULL"))).containsExactlyInAnyOrder(row(0L, "insert", 1), row(2L, "insert", 2));
    }

    @Test
    void changesThatRetentionHasTaken()
            throws IOException
    {
        run("CREATE TABLE t WITH (checkpoint_interval = 2) AS SELECT 0 id", "INSERT INTO t VALUES 1", "INSERT INTO t VALUES 2", "INSERT INTO t VALUES 3");
        for (Path file : files(folder("t").resolve("_delta_log"))) {
            if (file.getFileName().toString().matches("0{19}[01]\\..*")) {
                Files.delete(file);
            }
        }

        assertFails(changes("NULL"), DELTA_CLONE_CHANGE_FEED_UNAVAILABLE, "retention", "since_version => 1");
        assertThat(rows(changes("1"))).containsExactlyInAnyOrder(row(2L, "insert", 2), row(3L, "insert", 3));
    }

    @Test
    void badArguments()
    {
        run("CREATE TABLE t AS SELECT 1 id", "CREATE TABLE clash AS SELECT 1 _commit_version");

        assertFails(changes("1"), INVALID_FUNCTION_ARGUMENT, "since_version", "0 to 0");
        assertFails(changes("-1"), INVALID_FUNCTION_ARGUMENT, "since_version");
        assertFails("SELECT * FROM TABLE(system.table_changes(NULL, 't'))", INVALID_FUNCTION_ARGUMENT, "schema_name");
        assertFails("SELECT * FROM TABLE(system.table_changes('%s', ''))".formatted(schema), INVALID_FUNCTION_ARGUMENT, "table_name");
        assertFails("SELECT * FROM TABLE(system.table_changes('%s', 'missing'))".formatted(schema), TABLE_NOT_FOUND, "missing");
        assertFails("SELECT * FROM TABLE(system.table_changes('%s', 'clash'))".formatted(schema), DELTA_CLONE_CHANGE_FEED_UNAVAILABLE, "_commit_version");
    }
}
