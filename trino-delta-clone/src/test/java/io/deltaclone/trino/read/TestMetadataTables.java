package io.deltaclone.trino.read;

import io.deltaclone.scan.ScanTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.storage.TestingStorage.commit;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

final class TestMetadataTables
        extends ScanTest
{
    @Test
    void history()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        commit("t",
                """
                {"commitInfo":{"userId":"7","userName":"ann","operation":"WRITE","operationParameters":{"mode":"Append","by":["p"]},"clusterId":"c",\
                "readVersion":0,"isolationLevel":"Serializable","isBlindAppend":true,"operationMetrics":{"numFiles":"0"}}}""");
        commit("t", "{\"txn\":{\"appId\":\"a\",\"version\":1}}");
        Instant committed = Files.getLastModifiedTime(folder("t").resolve("_delta_log/%020d.json".formatted(1))).toInstant().truncatedTo(ChronoUnit.MILLIS);

        assertThat(column("SELECT version FROM \"t$history\"")).containsExactly(2L, 1L, 0L);
        assertThat(rows("SELECT * FROM \"t$history\" WHERE version = 1")).containsExactly(row(
                1L, committed.atZone(session.getTimeZoneKey().getZoneId()), "7", "ann", "WRITE", Map.of("mode", "Append", "by", "[\"p\"]"), "c", 0L, "Serializable", true, Map.of("numFiles", "0")));
        assertThat(rows("SELECT version, operation FROM \"t$history\" WHERE version > 1")).containsExactly(row(2L, null));
        assertThat(rows("SELECT * FROM \"t$history\" WHERE version IS NULL OR version < 0 OR version > 2")).isEmpty();
        assertFails("SELECT * FROM \"missing$history\"", TABLE_NOT_FOUND, "missing$history");
        assertFails("SELECT * FROM \"t$unknown\"", TABLE_NOT_FOUND, "t$unknown");
    }

    @Test
    void describeAndHistoryLeaveAddsUnparsed()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id");
        commit("t", "{\"commitInfo\":{\"operation\":\"CLONE\"}}", "{\"add\":{\"path\": this would fail to parse}}");

        assertThat(column("DESCRIBE t")).containsExactly("id");
        assertThat(value("SELECT operation FROM \"t$history\" WHERE version = 1")).isEqualTo("CLONE");
        assertFails("SELECT * FROM t", DELTA_CLONE_BAD_LOG, "00000000000000000001.json");
    }

    @Test
    void properties()
    {
        run("CREATE TABLE t (id integer) WITH (deletion_vectors_enabled = true)");

        assertThat(rows("SELECT * FROM \"t$properties\"")).contains(
                row("delta.enableDeletionVectors", "true"),
                row("delta.minReaderVersion", "3"),
                row("delta.minWriterVersion", "7"),
                row("delta.feature.deletionVectors", "supported"));
    }

    @Test
    void partitions()
    {
        run("CREATE TABLE t (id integer, tags array(varchar), p varchar) WITH (partitioned_by = ARRAY['p'], column_mapping_mode = 'name')",
                "INSERT INTO t (id, p) VALUES (1, 'a'), (NULL, 'a'), (5, NULL)",
                "INSERT INTO t (id, p) VALUES (3, 'a')",
                "CREATE TABLE flat AS SELECT 1 id");

        assertThat(rows("SELECT partition.p, file_count, data.id.min, data.id.max, data.id.null_count FROM \"t$partitions\""))
                .containsExactlyInAnyOrder(row("a", 2L, 1, 3, 1L), row(null, 1L, 5, 5, 0L));
        assertThat(value("SELECT sum(total_size) FROM \"t$partitions\"")).isEqualTo(value("SELECT sum(size) FROM \"t$files\""));
        assertThat(rows("SELECT * FROM \"flat$partitions\"")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"NULL", "'symbolic'"})
    void ownAndBorrowedFiles(String link)
            throws IOException
    {
        run("CREATE TABLE origin WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true) AS SELECT * FROM (VALUES (1, 'old'), (2, 'old')) AS v(id, p)",
                "DELETE FROM origin WHERE id = 1",
                "CALL system.shallow_clone(source => '%1$s.origin', target => '%1$s.t', link => %2$s)".formatted(schema, link),
                "INSERT INTO t VALUES (3, 'new')");

        assertThat(rows("SELECT partition_values['p'], borrowed, record_count, deleted_record_count, deletion_vector_path LIKE '%.bin', json_extract_scalar(stats, '$.maxValues.id') FROM \"t$files\""))
                .containsExactlyInAnyOrder(row("old", true, 2L, 1L, true, "2"), row("new", false, 1L, 0L, null, "3"));
        assertThat(rows("SELECT path, size FROM \"t$files\"")).containsExactlyInAnyOrderElementsOf(rows("SELECT \"$path\", \"$file_size\" FROM t"));

        String borrowed = (String) value("SELECT path FROM \"t$files\" WHERE borrowed");
        Files.delete(path((String) value("SELECT path FROM \"origin$files\"")));
        assertFails("SELECT * FROM t", DELTA_CLONE_FILE_MISSING, borrowed, "borrowed it from its source", schema + ".origin");
    }
}
