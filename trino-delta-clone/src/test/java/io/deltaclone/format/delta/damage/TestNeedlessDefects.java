package io.deltaclone.format.delta.damage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.scan.ScanTest;
import io.deltaclone.testing.Footers;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A defect in a part of the log that a statement does not need stops nothing.
 */
final class TestNeedlessDefects
        extends ScanTest
{
    private static final JsonMapper JSON = new JsonMapper();

    @Test
    void fieldsOfATombstone()
            throws IOException
    {
        List<String> fields =
                List.of("deletionTimestamp", "dataChange", "extendedFileMetadata", "partitionValues", "size", "baseRowId", "tags", "stats");
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT p id, p FROM UNNEST(sequence(0, %s)) u(p)".formatted(
                fields.size()));
        List<JsonNode> adds = actions("t", "add");
        List<String> removes = new ArrayList<>();
        List<Path> removed = new ArrayList<>();
        for (int index = 0; index < fields.size(); index++) {
            ObjectNode remove = JSON.createObjectNode().put("deletionTimestamp", System.currentTimeMillis())
                    .set("path", adds.get(index).get("path"));
            removes.add(action("remove", remove.set(fields.get(index), JSON.readTree("[{}]"))));
            removed.add(Files.setLastModifiedTime(folder("t").resolve(remove.get("path").asText()), FileTime.fromMillis(0)));
        }
        commit("t", removes.toArray(String[]::new));

        assertThat(rows("SELECT id FROM t")).hasSize(1);
        run("CALL system.shallow_clone('%1$s.t', '%1$s.dev')".formatted(schema), "ALTER TABLE t SET PROPERTIES checkpoint_interval = 1");
        assertThat(log("00000000000000000002.checkpoint.parquet")).exists();
        run("CALL system.vacuum('%s', 't', '7d')".formatted(schema));
        assertThat(removed).allMatch(Files::exists);
    }

    @Test
    void sizesOfARemovedVector()
            throws IOException
    {
        run("CREATE TABLE t WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2) v(id)", "DELETE FROM t WHERE id = 1");
        ObjectNode remove = (ObjectNode) actions("t", "add").getLast();
        remove.withObjectProperty("deletionVector").put("cardinality", "many").remove("sizeInBytes");
        commit("t", action("remove", remove));
        assertThat(rows("SELECT id FROM t")).isEmpty();
    }

    @Test
    void tombstonesOfACheckpointStopOnlyAVacuum()
            throws IOException
    {
        run("CREATE TABLE t WITH (checkpoint_interval = 2) AS SELECT 1 id", "DELETE FROM t", "INSERT INTO t VALUES 2");
        Path checkpoint = log("00000000000000000002.checkpoint.parquet");
        Files.write(checkpoint, Footers.restate(Files.readAllBytes(checkpoint), footer ->
                footer.getRow_groups().getFirst().getColumns().stream()
                        .filter(chunk -> chunk.getMeta_data().getPath_in_schema().getFirst().equals("remove"))
                        .forEach(chunk -> chunk.getMeta_data().setData_page_offset(5))));

        run("CALL system.shallow_clone('%1$s.t', '%1$s.dev')".formatted(schema), "INSERT INTO t VALUES 3");
        assertThat(column("SELECT id FROM t UNION ALL SELECT id FROM dev")).containsExactlyInAnyOrder(2, 3, 2);
        assertFails("CALL system.vacuum('%s', 't', '7d')".formatted(schema), DELTA_CLONE_BAD_LOG, checkpoint.toString());
    }

    @Test
    void typedStatisticsOfACheckpoint()
            throws IOException
    {
        run("CREATE TABLE t (id integer, s varchar) WITH (checkpoint_interval = 1, "
                + "extra_properties = MAP(ARRAY['delta.checkpoint.writeStatsAsJson'], ARRAY['false']))", "INSERT INTO t VALUES (1, 'a')");
        Path checkpoint = log("00000000000000000001.checkpoint.parquet");
        Files.write(checkpoint, Footers.restate(Files.readAllBytes(checkpoint), footer ->
                footer.getRow_groups().getFirst().getColumns().stream()
                        .filter(chunk -> chunk.getMeta_data().getPath_in_schema().contains("maxValues"))
                        .forEach(chunk -> chunk.getMeta_data().setData_page_offset(5))));
        assertThat(column("SELECT id FROM t WHERE s = 'a'")).containsExactly(1);
    }

    @Test
    void actionsOfOtherKinds()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        commit("t", "{\"commitInfo\":[]}", "{\"txn\":{\"version\":\"x\"}}", "{\"cdc\":{\"size\":-1}}", "{\"domainMetadata\":7}");
        assertThat(column("SELECT id FROM t")).containsExactly(1);
    }

    @Test
    void optionalFiles()
            throws IOException
    {
        run("CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS SELECT 1 id, 'a' p", "INSERT INTO t VALUES (2, 'b')");
        String checksum = Files.readString(log("00000000000000000001.crc"));
        List<String> contents = List.of(
                "",
                "[1",
                "{\"version\":99999}",
                "{\"add\":{\"path\":\"gone\",\"size\":1}}",
                checksum.replace("schemaString", "other"),
                checksum.replace("partitionColumns", "other"),
                checksum.replace("\\\"fields\\\":[", "\\\"fields\\\":"),
                checksum.replace("\"minReaderVersion\":1", "\"minReaderVersion\":77"));
        for (String content : contents) {
            for (String name : List.of(
                    "00000000000000000001.crc", "_last_checkpoint", "00000000000000000000.00000000000000000001.compacted.json")) {
                Files.writeString(log(name), content);
            }
            run("CALL system.flush_metadata_cache()");
            assertThat(rows("SELECT * FROM t")).as(content).containsExactlyInAnyOrder(row(1, "a"), row(2, "b"));
        }
    }

    @Test
    void longStringsOfACommitsDescriptionAreCut()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        ObjectNode metadata = ((ObjectNode) actions("t", "metaData").getFirst()).put("description", "c".repeat(300_000));
        // Whatever the offset of the cut, it must not split an escape or a character
        String parameters = IntStream.range(0, 12)
                .mapToObj(shift -> "\"p%s\":\"%s%s\"".formatted(shift, "x".repeat(shift), "\\\"\\u00e9😀".repeat(10_000)))
                .collect(joining(","));
        commit("t", "{\"commitInfo\":{\"operationParameters\":{%s},\"operation\":\"LONG\"},\"metaData\":%s}".formatted(
                parameters, metadata));
        assertThat(rows("SELECT operation, cardinality(operation_parameters), length(operation_parameters['p0']) BETWEEN 10000 AND 20000 "
                + "FROM \"t$history\" WHERE version = 1")).containsExactly(row("LONG", 12L, true));
        assertThat((String) value("SHOW CREATE TABLE t")).contains("c".repeat(300_000));
    }

    private Path log(String name)
    {
        return folder("t").resolve("_delta_log").resolve(name);
    }
}
