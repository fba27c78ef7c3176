package io.deltaclone.trino.ddl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import io.deltaclone.testing.SharedLakeTest;
import io.trino.spi.StandardErrorCode;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_EMPTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_OVERLAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_READ_ONLY;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

class TestTableCreation
        extends SharedLakeTest
{
    @Test
    void dropDeletesOnlyManagedFiles()
    {
        String location = lake.newLocation();
        run("CREATE TABLE managed AS SELECT 1 x", "CREATE TABLE external WITH (location = '%s') AS SELECT 2 x".formatted(location));
        Path managed = folder("managed");

        run("DROP TABLE managed", "DROP TABLE external", "CALL system.register_table('%s', 'Again', '%s/')".formatted(schema, location));
        assertThat(managed).doesNotExist();
        assertThat(column("SHOW TABLES")).containsExactly("again");
        assertThat(value("SELECT x FROM again")).isEqualTo(2);

        run("DROP TABLE again");
        assertThat(path(location).resolve("_delta_log")).isNotEmptyDirectory();
    }

    @Test
    void folderMustBeFree()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 x");
        String table = lake.location(session, "t");
        String used = lake.newLocation();
        Path file = Files.writeString(Files.createDirectories(path(used).resolve("deep")).resolve("file"), "mine");
        Path link = Files.createSymbolicLink(path(lake.newLocation()), folder("t"));

        for (String create : List.of("CREATE TABLE u (x integer) WITH (location = '%s')", "CREATE TABLE u WITH (location = '%s') AS SELECT 1 x")) {
            assertFails(create.formatted(table), DELTA_CLONE_LOCATION_NOT_EMPTY, "register_table");
            assertFails(create.formatted(used), DELTA_CLONE_LOCATION_NOT_EMPTY, used);
            assertFails(create.formatted(file), DELTA_CLONE_LOCATION_NOT_EMPTY, "not empty");
            assertFails(create.formatted(table + "/a/b"), DELTA_CLONE_LOCATION_OVERLAP, table);
            assertFails(create.formatted(link.resolve("a")), DELTA_CLONE_LOCATION_OVERLAP, "inside the table");
        }
        assertThat(files(path(used))).containsExactly(file);
        assertThat(column("SHOW TABLES")).containsExactly("t");
        run("CREATE TABLE sibling (x integer) WITH (location = '%s_2')".formatted(table));
    }

    @Test
    void refusedEntryLeavesNoFiles()
            throws IOException
    {
        String location = lake.newLocation();
        assertFails("CREATE TABLE %s WITH (location = '%s') AS SELECT 1 x".formatted("t".repeat(129), location), NOT_SUPPORTED, "128");
        assertThat(files(path(location))).isEmpty();

        run("CREATE TABLE t WITH (location = '%s') AS SELECT 2 y".formatted(location));
        assertThat(value("SELECT y FROM t")).isEqualTo(2);
    }

    @Test
    void oneOfManyRacingCreatesWins()
            throws Exception
    {
        List<Callable<Integer>> creates = IntStream.range(0, 4)
                .<Callable<Integer>>mapToObj(number -> () -> {
                    run("CREATE TABLE t AS SELECT %s x".formatted(number));
                    return number;
                })
                .toList();
        try (ExecutorService threads = Executors.newFixedThreadPool(creates.size())) {
            List<Integer> winners = threads.invokeAll(creates).stream().filter(create -> create.state() == Future.State.SUCCESS).map(Future::resultNow).toList();
            assertThat(winners).hasSize(1).isEqualTo(column("SELECT x FROM t"));
        }
        Path table = folder("t");
        assertThat(files(table.getParent())).filteredOn(file -> !file.startsWith(table)).allMatch(file -> file.toString().contains("/.trino"));
    }

    @Test
    void showCreateTableRunsAgain()
    {
        run(
                """
                CREATE TABLE t (
                    id bigint NOT NULL COMMENT 'it''s the key',
                    "a b" row(x integer, y array(varchar)),
                    note varchar DEFAULT 'it''s a \\ "note"',
                    day date)
                COMMENT 'line one
                line ''two'''
                WITH (
                    partitioned_by = ARRAY['DAY'], column_mapping_mode = 'id', change_data_feed_enabled = true, checkpoint_interval = 3,
                    deletion_vectors_enabled = true, expires_at = '2999-01-01 01:00 +01:00',
                    extra_properties = MAP(ARRAY['owner', 'delta.logRetentionDuration'], ARRAY['o''brien', '90 days']))""");
        String shown = (String) value("SHOW CREATE TABLE t");
        assertThat(shown).contains(
                "id bigint NOT NULL COMMENT 'it''s the key'",
                "DEFAULT 'it''s a \\ \"note\"'",
                "partitioned_by = ARRAY['day']",
                "column_mapping_mode = 'ID'",
                "change_data_feed_enabled = true",
                "checkpoint_interval = 3",
                "deletion_vectors_enabled = true",
                "expires_at = '2999-01-01T00:00:00Z'");
        assertThat(rows("SELECT * FROM \"t$properties\"")).contains(row("owner", "o'brien"), row("delta.logRetentionDuration", "interval 90 days"));

        run(shown.replace("CREATE TABLE", "CREATE OR REPLACE TABLE"));
        assertThat(value("SHOW CREATE TABLE t")).isEqualTo(shown);
        run("DROP TABLE t", shown);
        assertThat(value("SHOW CREATE TABLE t")).isEqualTo(shown);
    }

    @Test
    void badDefinitionsAreRefused()
    {
        String create = "CREATE TABLE t (a integer, b array(integer)) WITH (%s)";
        assertFails(create.formatted("partitioned_by = ARRAY['c']"), INVALID_TABLE_PROPERTY, "'c'");
        assertFails(create.formatted("partitioned_by = ARRAY['a', 'A']"), INVALID_TABLE_PROPERTY, "twice");
        assertFails(create.formatted("partitioned_by = ARRAY['b']"), INVALID_TABLE_PROPERTY, "array(integer)");
        assertFails(create.formatted("partitioned_by = ARRAY[NULL]"), INVALID_TABLE_PROPERTY, "NULL");
        assertFails(create.formatted("checkpoint_interval = 0"), INVALID_TABLE_PROPERTY, "checkpoint_interval");
        assertFails(create.formatted("expires_at = 'tomorrow'"), INVALID_TABLE_PROPERTY, "2026-12-01");
        assertFails(create.formatted("extra_properties = MAP(ARRAY['clone.source'], ARRAY['x'])"), DELTA_CLONE_INVALID_PROPERTY, "clone.source");
        assertFails(create.formatted("extra_properties = MAP(ARRAY['clone.readOnly'], ARRAY['true'])"), INVALID_TABLE_PROPERTY, "read_only");
        assertFails(create.formatted("extra_properties = MAP(ARRAY['delta.appendOnly'], ARRAY['yes'])"), DELTA_CLONE_INVALID_PROPERTY, "yes");
        assertFails("CREATE TABLE t (a integer) WITH (partitioned_by = ARRAY['a'])", INVALID_TABLE_PROPERTY, "every column");
        assertFails("CREATE TABLE t (a time)", NOT_SUPPORTED, "time(3)");
        assertFails("CREATE TABLE t (_change_type integer) WITH (change_data_feed_enabled = true)", DELTA_CLONE_INVALID_PROPERTY, "_change_type");
        assertThat(column("SHOW TABLES")).isEmpty();
    }

    @Test
    void defaultsKeepTheirValues()
    {
        Map<String, String> defaults = ImmutableMap.<String, String>builder()
                .put("boolean", "true")
                .put("tinyint", "-7")
                .put("integer", "0x1F")
                .put("bigint", "1_000_000_000_000")
                .put("real", "REAL '1.5'")
                .put("double", "DOUBLE 'Infinity'")
                .put("decimal(7,2)", "12.30")
                .put("varchar", "U&'a''\\\\n\\000Aé'")
                .put("varbinary", "X'00FF'")
                .put("date", "DATE '2026-2-3'")
                .put("timestamp(6)", "TIMESTAMP '2026-02-03 04:05:06.789'")
                .put("timestamp(6) with time zone", "TIMESTAMP '2026-02-03 04:05:06 Europe/Zurich'")
                .buildOrThrow();
        run("CREATE TABLE t (id integer, %s)".formatted(defaults.entrySet().stream().map(entry -> "\"%s\" %1$s DEFAULT %s".formatted(entry.getKey(), entry.getValue())).collect(joining(", "))),
                "INSERT INTO t (id) VALUES 1");

        assertThat(rows("SELECT %s FROM t".formatted(defaults.entrySet().stream().map(entry -> "\"%s\" = %s".formatted(entry.getKey(), entry.getValue())).collect(joining(", ")))))
                .containsExactly(Collections.nCopies(defaults.size(), true));
    }

    @Test
    void replaceIsOneCommitInTheSameHistory()
            throws IOException
    {
        run("CREATE TABLE t WITH (column_mapping_mode = 'name', checkpoint_interval = 7) AS SELECT 1 a, 2 b");
        Path folder = folder("t");
        run("CREATE OR REPLACE TABLE t WITH (column_mapping_mode = 'name', partitioned_by = ARRAY['p']) AS SELECT 'x' c, 5 p", "CREATE OR REPLACE TABLE t (d date)");

        assertThat(folder("t")).isEqualTo(folder);
        assertThat(rows("SELECT * FROM t")).isEmpty();
        assertThat(rows("SELECT * FROM t FOR VERSION AS OF 0")).containsExactly(row(1, 2));
        assertThat(rows("SELECT * FROM t FOR VERSION AS OF 1")).containsExactly(row("x", 5));
        assertThat(column("SELECT operation FROM \"t$history\" ORDER BY version")).containsExactly("CREATE TABLE AS SELECT", "CREATE OR REPLACE TABLE AS SELECT", "CREATE OR REPLACE TABLE");
        List<JsonNode> metadata = actions("t", "metaData");
        assertThat(metadata).extracting(action -> action.get("id")).containsOnly(metadata.getFirst().get("id"));
        assertThat(metadata.get(1).get("configuration").toString()).contains("maxColumnId\":\"4").doesNotContain("checkpointInterval");

        run("DROP TABLE t");
        assertThat(folder).doesNotExist();
    }

    @Test
    void replaceDropsClusteringAndLineage()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 a");
        ObjectNode metadata = (ObjectNode) actions("t", "metaData").getLast();
        metadata.withObjectProperty("configuration").put("clone.source", "somewhere").put("clone.expiresAt", "2999-01-01T00:00:00Z");
        commit("t",
                "{\"metaData\":" + metadata + "}",
                "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"clustering\",\"domainMetadata\"]}}",
                "{\"domainMetadata\":{\"domain\":\"delta.clustering\",\"configuration\":\"{\\\"clusteringColumns\\\":[[\\\"a\\\"]]}\",\"removed\":false}}");

        run("CREATE OR REPLACE TABLE t AS SELECT 2 b");

        assertThat(actions("t", "domainMetadata").getLast().get("removed").asBoolean()).isTrue();
        assertThat(actions("t", "metaData").getLast().get("configuration")).isEmpty();
        assertThat(value("SELECT b FROM t")).isEqualTo(2);
    }

    @Test
    void changingACloneLeavesItsSource()
            throws IOException
    {
        run("CREATE TABLE source AS SELECT 1 a", "CALL system.shallow_clone(source => '%s.source', target => '%1$s.t', expires_after => '7d')".formatted(schema));
        List<Path> sourceFiles = files(folder("source"));

        run("ALTER TABLE t SET PROPERTIES column_mapping_mode = 'name'", "ALTER TABLE t RENAME COLUMN a TO b", "ALTER TABLE t ALTER COLUMN b SET DATA TYPE bigint", "ALTER TABLE t RENAME TO u");
        assertThat(value("SELECT b FROM u")).isEqualTo(1L);
        assertThat((String) value("SHOW CREATE TABLE u")).contains("expires_at");
        run("CREATE OR REPLACE TABLE u AS SELECT b + 1 c FROM u");
        assertThat(value("SELECT c FROM u")).isEqualTo(2L);
        assertThat(column("SELECT key FROM \"u$properties\" WHERE key LIKE 'clone.%'")).isEmpty();
        run("DROP TABLE u");

        assertThat(files(folder("source"))).isEqualTo(sourceFiles);
        assertThat(value("SELECT a FROM source")).isEqualTo(1);
    }

    @Test
    void replaceRespectsTheTable()
    {
        run("CREATE TABLE log WITH (extra_properties = MAP(ARRAY['delta.appendOnly'], ARRAY['true'])) AS SELECT 1 x",
                "CREATE TABLE archive WITH (read_only = true) AS SELECT 1 x",
                "CREATE TABLE t AS SELECT 1 x");
        for (String contents : List.of("(x integer)", "AS SELECT 2 x")) {
            assertFails("CREATE OR REPLACE TABLE log " + contents, DELTA_CLONE_APPEND_ONLY, "append-only");
            assertFails("CREATE OR REPLACE TABLE archive " + contents, DELTA_CLONE_READ_ONLY, "read_only");
        }
        assertFails("CREATE OR REPLACE TABLE t (x integer) WITH (location = '%s')".formatted(lake.newLocation()), DELTA_CLONE_INVALID_LOCATION, "can't move");
        assertFails("CREATE OR REPLACE TABLE t AS SELECT 1 / (x - 1) x FROM t", StandardErrorCode.DIVISION_BY_ZERO, "zero");
        assertThat(column("SELECT x FROM log UNION ALL SELECT x FROM archive UNION ALL SELECT x FROM t")).containsExactly(1, 1, 1);
    }
}
