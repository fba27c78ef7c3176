package io.deltaclone.format.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.deltaclone.testing.SharedLakeTest;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static com.google.common.io.MoreFiles.deleteRecursively;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

final class TestLog
        extends SharedLakeTest
{
    private static final FileTime LONG_AGO = FileTime.from(Instant.parse("2020-01-01T00:00:00Z"));

    @Test
    void aCheckpointAloneHoldsTheWholeState()
            throws IOException
    {
        run("CREATE TABLE t WITH (checkpoint_interval = 2, deletion_vectors_enabled = true, partitioned_by = ARRAY['p']) AS SELECT id, nullif(id / 3, 0) p FROM UNNEST(ARRAY[1, 2, 3, 4]) u(id)");
        commit("t", "{\"txn\":{\"appId\":\"stream\",\"version\":7}}");
        Path removed = Path.of(((String) value("SELECT min(\"$path\") FROM t WHERE p IS NULL")).replace("file://", ""));
        run("DELETE FROM t WHERE p IS NULL", "DELETE FROM t WHERE id = 3", "INSERT INTO t VALUES (5, 9)");
        Files.setLastModifiedTime(removed, LONG_AGO);
        for (Path file : files(log("t"))) {
            if (!file.getFileName().toString().matches("0+4\\.(checkpoint\\.parquet|json)")) {
                Files.delete(file);
            }
        }

        assertThat(rows("SELECT * FROM t ORDER BY id")).containsExactly(row(4, 1), row(5, 9));
        run("CALL system.vacuum('%s', 't', '7d')".formatted(schema), "CALL system.deep_clone('%1$s.t', '%1$s.copy')".formatted(schema));
        assertThat(removed).as("its tombstone came through two checkpoints").exists();
        assertThat(actions("copy", "txn")).hasSize(1);
        assertFails("SELECT * FROM t FOR VERSION AS OF 3", DELTA_CLONE_VERSION_NOT_FOUND, "from 4 to 4");
    }

    @Test
    void anAddListedBeforeItsFilesRemoveStays()
            throws IOException
    {
        run("CREATE TABLE t WITH (checkpoint_interval = 2, deletion_vectors_enabled = true) AS SELECT * FROM UNNEST(ARRAY[1, 2]) u(id)", "DELETE FROM t WHERE id = 1");
        Path commit = log("t").resolve("00000000000000000001.json");
        Files.write(commit, Files.readAllLines(commit).stream().sorted().toList());
        run("INSERT INTO t VALUES 3");
        assertThat(log("t").resolve("00000000000000000002.checkpoint.parquet")).exists();
        assertThat(column("SELECT id FROM t ORDER BY id")).containsExactly(2, 3);
    }

    @Test
    void statisticsKeptOnlyAsAStructReachAClone()
            throws IOException
    {
        run(
                """
                CREATE TABLE t WITH (checkpoint_interval = 1, extra_properties = MAP(ARRAY['delta.checkpoint.writeStatsAsJson'], ARRAY['false']))
                AS SELECT 1 id, 'é' s, DECIMAL '1.50' d, DATE '2020-02-29' day, CAST(ROW(2.5e0) AS ROW("Inner" double)) r, TIMESTAMP '2020-01-01 00:00:00.123 UTC' ts""");
        run("COMMENT ON TABLE t IS 'checkpointed'", "CALL system.shallow_clone('%1$s.t', '%1$s.dev')".formatted(schema));
        JsonMapper json = new JsonMapper();
        assertThat(json.readTree(getOnlyElement(actions("dev", "add")).path("stats").asText())).isEqualTo(json.readTree(getOnlyElement(actions("t", "add")).path("stats").asText()));
    }

    @Test
    void aCompactionStandsInForItsCommits()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id", "INSERT INTO t VALUES 2", "INSERT INTO t VALUES 3", "INSERT INTO t VALUES 4");
        List<String> adds = actions("t", "add").subList(1, 3).stream().map(add -> "{\"add\":" + add + "}").toList();
        Files.write(log("t").resolve("00000000000000000001.00000000000000000002.compacted.json"), adds);
        Files.writeString(log("t").resolve("00000000000000000002.json"), "not to be read");
        assertThat(column("SELECT id FROM t ORDER BY id")).containsExactly(1, 2, 3, 4);
        assertThat(column("SELECT id FROM t FOR VERSION AS OF 1 ORDER BY id")).containsExactly(1, 2);
    }

    @Test
    void checksumsFollowEveryCommit()
            throws IOException
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT * FROM UNNEST(ARRAY[1, 2]) u(id)", "INSERT INTO t VALUES 3");
        Files.writeString(log("t").resolve("00000000000000000001.crc"), "{\"numFiles\":");
        run("DELETE FROM t WHERE id IN (1, 3)", "INSERT INTO t VALUES 4");
        JsonNode checksum = new JsonMapper().readTree(log("t").resolve("00000000000000000003.crc").toFile());
        assertThat(row(checksum.path("numFiles").asLong(), checksum.path("tableSizeBytes").asLong()))
                .isEqualTo(getOnlyElement(rows("SELECT count(*), sum(size) FROM (SELECT DISTINCT \"$path\", \"$file_size\" size FROM t)")));
    }

    @Test
    void expiredLogFilesGoUpToACheckpoint()
            throws IOException
    {
        run("CREATE TABLE t WITH (checkpoint_interval = 2) AS SELECT 0 id", "INSERT INTO t VALUES 1", "INSERT INTO t VALUES 2", "INSERT INTO t VALUES 3");
        Files.createDirectories(log("t").resolve("_sidecars"));
        Files.writeString(log("t").resolve("_sidecars/unused.parquet"), "x");
        for (Path file : files(log("t"))) {
            Files.setLastModifiedTime(file, LONG_AGO);
        }
        run("INSERT INTO t VALUES 4");
        assertThat(files(log("t"))).map(file -> file.getFileName().toString().replaceFirst("^0+", "")).containsExactly(
                "2.checkpoint.parquet",
                "2.crc",
                "2.json",
                "3.crc",
                "3.json",
                "4.checkpoint.parquet",
                "4.crc",
                "4.json",
                "_last_checkpoint",
                "extended_stats.json");
        assertThat(value("SELECT count(id) FROM t FOR VERSION AS OF 3")).isEqualTo(4L);
    }

    @Test
    void inCommitTimestampsOutrankFileTimes()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 0 id");
        Files.setLastModifiedTime(log("t").resolve("00000000000000000000.json"), LONG_AGO);
        run("ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['delta.enableInCommitTimestamps'], ARRAY['true'])", "INSERT INTO t VALUES 2", "INSERT INTO t VALUES 3");
        for (Path file : files(log("t"))) {
            Files.setLastModifiedTime(file, LONG_AGO);
        }
        long second = actions("t", "commitInfo").get(2).path("inCommitTimestamp").asLong();
        String asOf = "SELECT count(id) FROM t FOR TIMESTAMP AS OF from_iso8601_timestamp('%s')";
        assertThat(value(asOf.formatted(Instant.ofEpochMilli(second)))).isEqualTo(2L);
        assertThat(value(asOf.formatted(Instant.ofEpochMilli(second - 1)))).isEqualTo(1L);
        assertThat(value(asOf.formatted("2021-01-01T00:00:00Z"))).isEqualTo(1L);

        run("CALL system.shallow_clone('%1$s.t', '%1$s.dev')".formatted(schema));
        assertThat(getOnlyElement(actions("dev", "commitInfo")).has("inCommitTimestamp")).isTrue();
        assertThat(getOnlyElement(actions("dev", "metaData")).path("configuration").toString()).contains("enableInCommitTimestamps").doesNotContain("Enablement");
    }

    @Test
    void inCommitTimestampsBeginWithTheirFeature()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 0 id");
        JsonNode metadata = getOnlyElement(actions("t", "metaData"));
        metadata.withObjectProperty("configuration").put("delta.enableInCommitTimestamps", "true");
        commit("t", "{\"metaData\":" + metadata + "}");

        run("COMMENT ON TABLE t IS 'this raises the protocol'");
        JsonNode properties = actions("t", "metaData").getLast().path("configuration");
        assertThat(properties.path("delta.inCommitTimestampEnablementVersion").asText()).isEqualTo("2");
        assertThat(properties.path("delta.inCommitTimestampEnablementTimestamp").asText())
                .isEqualTo(actions("t", "commitInfo").getLast().get("inCommitTimestamp").asText());
    }

    @Test
    void onlyNewCommitsAreReadButANewTableIsSeen()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id", "CREATE TABLE other AS SELECT 'x' name");
        assertThat(value("SELECT id FROM t")).isEqualTo(1);
        Path table = folder("t");
        for (Path file : files(log("t"))) {
            // Reading it again would fail, but to a listing it is the same file
            FileTime time = Files.getLastModifiedTime(file);
            Files.writeString(file, "x".repeat((int) Files.size(file)));
            Files.setLastModifiedTime(file, time);
        }
        commit("t", "{\"commitInfo\":{\"operation\":\"ELSEWHERE\"}}");
        assertThat(value("SELECT id FROM t")).isEqualTo(1);

        Path replacement = folder("other");
        deleteRecursively(table, ALLOW_INSECURE);
        Files.move(replacement, table);
        assertThat(value("SELECT name FROM t")).isEqualTo("x");
    }

    @Test
    void oddCommitsAreReadAsSparkReadsThem()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 'a' s", "ALTER TABLE t ADD COLUMN rolled_back bigint");
        String metadata = "{\"metaData\":" + actions("t", "metaData").getFirst() + "}";
        // Version 1 is taken back by hand, but its checksum stays
        Files.delete(log("t").resolve("00000000000000000001.json"));
        Files.setLastModifiedTime(log("t").resolve("00000000000000000001.crc"), LONG_AGO);
        commit("t", metadata.replace("\\\"s\\\"", "\\\"overridden\\\""), metadata.replace("\\\"string\\\"", "\\\"varchar(3)\\\""));
        commit("t");
        assertThat(rows("SELECT *, s FROM t")).containsExactly(row("a", "a"));
    }

    @Test
    void leftoverPhysicalNamesDoNotOutliveSwitchingMappingOn()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        String leftover = "\\\"metadata\\\":{\\\"delta.columnMapping.physicalName\\\":\\\"col-1\\\",\\\"delta.columnMapping.id\\\":1}";
        commit("t", "{\"metaData\":" + getOnlyElement(actions("t", "metaData")).toString().replace("\\\"metadata\\\":{}", leftover) + "}");
        assertThat(actions("t", "metaData").getLast().toString()).contains("col-1");
        run("ALTER TABLE t SET PROPERTIES column_mapping_mode = 'name'");
        assertThat(value("SELECT id FROM t")).isEqualTo(1);
    }

    @Test
    void propertiesAreStoredOnlyAsOtherEnginesCanReadThem()
    {
        String set = "ALTER TABLE t SET PROPERTIES extra_properties = MAP(ARRAY['%s'], ARRAY['%s'])";
        run("CREATE TABLE t (id bigint)", set.formatted("delta.logRetentionDuration", "1Week 2days"), set.formatted("delta.dataSkippingStatsColumns", "ID"));
        assertThat(value("SELECT value FROM \"t$properties\" WHERE key = 'delta.logRetentionDuration'")).isEqualTo("interval 1 week 2 days");
        assertFails(set.formatted("delta.dataSkippingStatsColumns", "id, typo"), DELTA_CLONE_INVALID_PROPERTY, "typo");
        assertFails(set.formatted("delta.dataSkippingNumIndexedCols", "3000000000"), DELTA_CLONE_INVALID_PROPERTY, "at most");
    }

    @Test
    void aLargeCheckpointIsSkippedThroughAndKeepsEveryFile()
            throws IOException
    {
        String catalog = "uncached_" + randomNameSuffix();
        lake.addCatalog(catalog, Map.of("delta.transaction-log.max-cached-file-size", "0B"));
        run("CREATE TABLE t (id bigint, p bigint) WITH (partitioned_by = ARRAY['p'])");
        // Only the last files lack statistics, so the reader turns to the struct half way
        String add = "{\"add\":{\"path\":\"f%1$s\",\"partitionValues\":{\"p\":\"%2$s\"},\"size\":1,\"modificationTime\":1,\"dataChange\":true%3$s}}";
        String stats = ",\"stats\":\"{\\\"numRecords\\\":1,\\\"minValues\\\":{\\\"id\\\":%1$s},\\\"maxValues\\\":{\\\"id\\\":%1$s}}\"";
        commit("t", IntStream.range(0, 40_000).mapToObj(i -> add.formatted(i, i / 10_000, i < 39_998 ? stats.formatted(i) : "")).toArray(String[]::new));
        run("CREATE SCHEMA %s.s".formatted(catalog), "CALL %s.system.shallow_clone('%s', 's.dev')".formatted(catalog, lake.location(session, "t")));
        assertThat(rows("SELECT count(*), count(DISTINCT path) FROM %s.s.\"dev$files\"".formatted(catalog))).containsExactly(row(40_000L, 40_000L));
        assertThat(value("SELECT count(*) FROM %s.s.dev WHERE p = 1".formatted(catalog))).isEqualTo(10_000L);
        assertFails("SELECT id FROM %s.s.dev WHERE id = 25000 AND p = 2".formatted(catalog), DELTA_CLONE_FILE_MISSING, "f25000");
    }

    @Test
    void damagedLogFilesAreNamed()
            throws IOException
    {
        run("CREATE TABLE t WITH (checkpoint_interval = 2) AS SELECT 0 id", "INSERT INTO t VALUES 1", "INSERT INTO t VALUES 2", "INSERT INTO t VALUES 3", "COMMENT ON TABLE t IS 'x'", "INSERT INTO t VALUES 5");
        Path commit = log("t").resolve("00000000000000000005.json");
        Path checkpoint = log("t").resolve("00000000000000000004.checkpoint.parquet");
        for (String damage : List.of("{\"add\":{\"path\":\"a", "{\"add\":{\"size\":1}}", "{\"add\":{\"path\":\"a\",\"size\":-1}}", "[]", "{} {}", "")) {
            Files.writeString(commit, damage);
            assertFails("SELECT * FROM t", DELTA_CLONE_BAD_LOG, commit.toString());
        }
        Files.move(commit, commit.resolveSibling("00000000000000000006.json"));
        Files.writeString(commit.resolveSibling("00000000000000000006.json"), "{}");
        assertFails("SELECT * FROM t", DELTA_CLONE_BAD_LOG, commit.toString(), "missing");
        Files.writeString(commit, "{}");
        Files.write(checkpoint, Arrays.copyOf(Files.readAllBytes(checkpoint), 500));
        assertFails("SELECT * FROM t", DELTA_CLONE_BAD_LOG, checkpoint.toString());
    }

    private Path log(String table)
    {
        return folder(table).resolve("_delta_log");
    }
}
