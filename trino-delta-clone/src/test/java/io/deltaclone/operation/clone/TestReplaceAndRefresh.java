package io.deltaclone.operation.clone;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.testing.Sampled;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_DATA_FILE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_EMPTY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_READ_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static org.assertj.core.api.Assertions.assertThat;

@Sampled(oneIn = 2)
final class TestReplaceAndRefresh
        extends CloneTest
{
    private static final String REPLACE = "mode => 'replace'";
    private static final String VECTORS = "deletion_vectors_enabled = true";

    @Test
    void refreshCommitsOnlyTheDifference()
            throws IOException
    {
        createSource("src");
        run(shallow("src", "dev", "properties => MAP(ARRAY['team'], ARRAY['a'])", "expires_after => '7d'"), deep("src", "copy"));
        Object expiry = cloneState("dev", "expires_at");
        run("INSERT INTO src VALUES (5, 'x')");
        assertThat(cloneState("dev", "versions_behind")).isEqualTo(1L);

        for (String clone : List.of("dev", "copy")) {
            run(refresh(clone), refresh(clone), clone.equals("dev") ? shallow("src", clone, "mode => 'refresh'") : deep("src", clone, "mode => 'refresh'"));
            assertThat(ids(clone)).containsExactly(1, 2, 3, 4, 5);
            assertThat(version(clone)).isEqualTo(1);
            assertThat(actions(clone, "add")).hasSize(3);
            assertThat(actions(clone, "remove")).isEmpty();
        }
        assertThat(dataFiles(folder("copy"))).hasSize(3);
        assertThat(properties("dev")).containsEntry("team", "a");
        assertThat(rows("SELECT expires_at, versions_behind, source_version FROM system.clones WHERE schema_name = '%s' AND table_name = 'dev'".formatted(schema))).containsExactly(row(expiry, 0L, 1L));
    }

    @Test
    void refreshFollowsSchemaChangesAndVectors()
    {
        createSource("src", VECTORS + ", column_mapping_mode = 'name'");
        run(deep("src", "copy", "mode => 'refresh'"), "ALTER TABLE src ADD COLUMN note varchar", "ALTER TABLE src RENAME COLUMN p TO q", "DELETE FROM src WHERE id = 1", refresh("copy"));
        assertThat(rows("SELECT id, q, note FROM copy ORDER BY id")).containsExactly(row(2, "a b", null), row(3, "5%", null), row(4, "5%", null));
        // The new vector alone
        assertThat(lastOperation("copy", "files_copied")).isEqualTo(1L);
    }

    @Test
    void refreshKeepsTheClonesOwnChangesUnlessTold()
    {
        createSource("src");
        run("INSERT INTO src VALUES (5, 'a b')", shallow("src", "dev"), "ALTER TABLE dev EXECUTE optimize", "ALTER TABLE dev SET PROPERTIES expires_at = '2999-01-01'", refresh("dev"));
        for (String change : List.of("DELETE FROM dev WHERE id = 1", "ALTER TABLE dev ADD COLUMN extra bigint", "COMMENT ON TABLE dev IS 'mine'")) {
            run(change);
            assertFails(refresh("dev"), DELTA_CLONE_HAS_CHANGES, "discard_changes");
            assertFails(shallow("src", "dev", "mode => 'refresh'"), DELTA_CLONE_HAS_CHANGES, "discard_changes");
            run("CALL system.refresh_clone(clone => '%s.dev', discard_changes => true)".formatted(schema), refresh("dev"));
            assertThat(rows("SELECT * FROM dev")).containsExactlyInAnyOrderElementsOf(rows("SELECT * FROM src"));
        }
    }

    @Test
    void refreshNoticesAnotherSource()
    {
        createSource("src");
        createSource("plain");
        run(shallow("src", "dev"), "ALTER TABLE src RENAME TO old");
        assertFails(refresh("dev"), DELTA_CLONE_SOURCE_CHANGED, "dropped or renamed");
        createSource("src");
        assertFails(refresh("dev"), DELTA_CLONE_SOURCE_CHANGED, "is not the table");
        assertFails(refresh("plain"), DELTA_CLONE_NOT_A_CLONE, "mode => 'replace'");
        assertFails(shallow("src", "plain", "mode => 'refresh'"), DELTA_CLONE_NOT_A_CLONE, "mode => 'replace'");
    }

    @Test
    void replaceKeepsIdAndHistory()
            throws IOException
    {
        createSource("src");
        run("CREATE TABLE t AS SELECT 'old' name", shallow("src", "t", REPLACE), shallow("src", "t", REPLACE));
        assertThat(ids("t")).containsExactly(1, 2, 3, 4);
        assertThat(version("t")).isEqualTo(1);
        assertThat(value("SELECT name FROM t FOR VERSION AS OF 0")).isEqualTo("old");

        run(deep("src", "t", REPLACE));
        assertThat(rows("SELECT kind, status FROM system.clones WHERE schema_name = '%s'".formatted(schema))).containsExactly(row("deep", "independent"));
        run("CREATE OR REPLACE TABLE t AS SELECT 9 id");
        assertThat(actions("t", "metaData")).map(metadata -> metadata.path("id").asText()).hasSize(4).containsOnly(actions("t", "metaData").getFirst().path("id").asText());
        assertThat(properties("t").keySet()).noneMatch(key -> key.toString().startsWith("clone."));
        assertThat(rows("SELECT * FROM system.clones WHERE schema_name = '%s'".formatted(schema))).isEmpty();
    }

    @Test
    void replaceDropsStaleClustering()
            throws IOException
    {
        run("CREATE TABLE src AS SELECT 2 id", "CREATE TABLE t AS SELECT 1 id");
        commit("t",
                "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"clustering\",\"domainMetadata\"]}}",
                "{\"domainMetadata\":{\"domain\":\"delta.clustering\",\"configuration\":\"{\\\"clusteringColumns\\\":[[\\\"id\\\"]]}\",\"removed\":false}}");
        run(shallow("t", "dev"), shallow("src", "t", REPLACE));
        assertThat(actions("dev", "domainMetadata")).map(domain -> domain.path("removed").asBoolean()).containsExactly(false);
        assertThat(actions("t", "domainMetadata")).map(domain -> domain.path("removed").asBoolean()).containsExactly(false, true);
    }

    @Test
    void whatCannotBeReplaced()
    {
        createSource("src");
        createSource("mapped", "column_mapping_mode = 'name'");
        run(shallow("src", "log", "properties => MAP(ARRAY['delta.appendOnly'], ARRAY['true'])"), shallow("src", "archive", "read_only => true"), "CREATE VIEW v AS SELECT 1 x");
        assertFails(shallow("src", "mapped", REPLACE), DELTA_CLONE_CANNOT_REPLACE, "column mapping");
        assertFails(shallow("src", "log", REPLACE), DELTA_CLONE_APPEND_ONLY, "append-only");
        assertFails(shallow("src", "v", REPLACE), DELTA_CLONE_NOT_A_DELTA_TABLE, "view");
        assertFails(shallow("mapped", "mapped", REPLACE, "location => '%s'".formatted(lake.newLocation())), DELTA_CLONE_CANNOT_REPLACE, "does not move");
        for (String write : List.of(shallow("src", "archive", REPLACE), refresh("archive"), "DELETE FROM archive", "INSERT INTO archive VALUES (5, 'x')")) {
            assertFails(write, DELTA_CLONE_READ_ONLY, "read_only = false");
        }

        run("INSERT INTO src VALUES (5, 'x')", refresh("log"), "ALTER TABLE archive SET PROPERTIES read_only = false", refresh("archive"), "DELETE FROM src WHERE id = 5");
        assertThat(ids("log")).hasSize(5);
        assertThat(ids("archive")).hasSize(5);
        assertFails(refresh("log"), DELTA_CLONE_APPEND_ONLY, "removed or compacted");
    }

    @Test
    void cloningOverItselfRestores()
            throws IOException
    {
        createSource("src", VECTORS);
        run("DELETE FROM src WHERE id = 1", "DELETE FROM src WHERE p = '5%'", "ALTER TABLE src ADD COLUMN extra bigint");
        List<Path> before = dataFiles(folder("src"));
        run(shallow("src", "src", REPLACE, "version => 1"));
        assertThat(rows("SELECT * FROM src ORDER BY id")).containsExactly(row(2, "a b"), row(3, "5%"), row(4, "5%"));
        run(deep("src", "src", REPLACE, "version => 0"));
        assertThat(ids("src")).containsExactly(1, 2, 3, 4);
        assertThat(dataFiles(folder("src"))).isEqualTo(before);
        assertThat(actions("src", "add")).noneMatch(add -> add.path("path").asText().startsWith("file:"));
        assertThat(properties("src").keySet()).noneMatch(key -> key.toString().startsWith("clone."));
    }

    @Test
    void restoreFromAnExpiringBackupNeitherExpiresNorBorrows()
            throws IOException
    {
        for (String kind : List.of("shallow", "deep")) {
            String table = "src_" + kind;
            createSource(table, VECTORS);
            run("DELETE FROM %s WHERE id = 1".formatted(table), (kind.equals("deep") ? deep(table, "backup", "expires_after => '0s'") : shallow(table, "backup", "expires_after => '0s'")));
            run("INSERT INTO backup VALUES (5, 'x')", "TRUNCATE TABLE " + table);
            vacuum(table);
            run(shallow("backup", table, REPLACE), maintain());
            vacuum(table);
            assertThat(column("SHOW TABLES")).contains(table).doesNotContain("backup");
            assertThat(ids(table)).containsExactly(2, 3, 4, 5);
            assertThat(actions(table, "add")).noneMatch(add -> add.path("path").asText().startsWith("file:") || add.at("/deletionVector/storageType").asText().equals("p"));
        }
    }

    @Test
    void failBackCopiesOnlyWhatIsNew()
    {
        createSource("prod", VECTORS);
        run(deep("prod", "replica"), "INSERT INTO replica VALUES (5, 'x')", "DELETE FROM replica WHERE id = 1", deep("replica", "prod", REPLACE));
        assertThat(ids("prod")).containsExactly(2, 3, 4, 5);
        // One data file and one vector
        assertThat(lastOperation("prod", "files_copied")).isEqualTo(2L);

        run(deep("prod", "replica", REPLACE));
        assertThat(lastOperation("replica", "files_copied")).isEqualTo(0L);
        run("INSERT INTO prod VALUES (6, 'y')", refresh("replica"), "DROP TABLE prod");
        assertThat(ids("replica")).containsExactly(2, 3, 4, 5, 6);
    }

    @Test
    void replaceBringsBackLostFiles()
            throws IOException
    {
        createSource("src", VECTORS);
        run("DELETE FROM src WHERE id = 1", deep("src", "backup"));
        for (List<String> direction : List.of(List.of("src", "backup"), List.of("backup", "src"))) {
            for (Path file : dataFiles(folder(direction.getLast()))) {
                Files.delete(file);
            }
            run(deep(direction.getFirst(), direction.getLast(), REPLACE));
            assertThat(ids(direction.getLast())).containsExactly(2, 3, 4);
        }
    }

    @Test
    void restoreRefusesFilesThatAreGone()
    {
        createSource("src");
        run(deep("src", "t"), shallow("t", "backup"), "TRUNCATE TABLE t", "INSERT INTO t VALUES (9, 'x')");
        vacuum("t", "break");
        assertFails(shallow("backup", "t", REPLACE), DELTA_CLONE_FILE_MISSING, "Can't restore");
        assertThat(ids("t")).containsExactly(9);
    }

    @Test
    void aReplicaFollowsTheSourceThatWasRebuiltFromIt()
    {
        createSource("prod");
        run(deep("prod", "replica"), "DROP TABLE prod", deep("replica", "prod"), deep("prod", "replica", REPLACE));
        assertThat(lastOperation("replica", "files_copied")).isEqualTo(0L);
        run("INSERT INTO prod VALUES (5, 'x')", refresh("replica"), "INSERT INTO prod VALUES (6, 'x')", shallow("prod", "replica", "mode => 'refresh'"));
        assertThat(ids("replica")).hasSize(6);
        assertThat(cloneState("replica", "status")).isEqualTo("independent");
    }

    @Test
    void refreshGivesKeptFilesRowIdsOnceTheSourceTracksRows()
            throws IOException
    {
        createSource("src");
        run(shallow("src", "dev"));
        ObjectNode metadata = (ObjectNode) getOnlyElement(actions("src", "metaData"));
        metadata.withObjectProperty("configuration").put("delta.enableRowTracking", "true");
        commit("src", "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":7,\"writerFeatures\":[\"rowTracking\",\"domainMetadata\"]}}", "{\"metaData\":" + metadata + "}");
        run(refresh("dev"));
        assertThat(actions("dev", "add").subList(2, 4)).map(add -> add.path("baseRowId").asText()).containsExactly("0", "2");
        assertThat(Files.readString(folder("dev").resolve("_delta_log/00000000000000000001.crc"))).contains("\"numFiles\":2,");
        assertThat(ids("dev")).hasSize(4);
    }

    @Test
    void aFailedClonesFolderIsNotAdoptedOnceItHoldsOtherFiles()
            throws IOException
    {
        createSource("src");
        String location = lake.newLocation();
        Path hidden = dataFiles(folder("src")).getFirst();
        Path away = Files.move(hidden, hidden.resolveSibling("_away"));
        assertFails(deep("src", "copy", "location => '%s'".formatted(location)), DELTA_CLONE_FILE_MISSING, hidden.getFileName().toString());
        Files.move(away, hidden);
        Files.writeString(Files.createDirectories(path(location)).resolve("notes.txt"), "mine");
        assertFails(deep("src", "copy", "location => '%s'".formatted(location)), DELTA_CLONE_LOCATION_NOT_EMPTY, location);
    }

    @Test
    void failedDeepCloneResumes()
            throws IOException
    {
        run("CREATE TABLE src WITH (partitioned_by = ARRAY['id']) AS SELECT 'x' v, id FROM UNNEST(sequence(1, 6)) t(id)");
        String location = lake.newLocation();
        String statement = deep("src", "copy", "location => '%s'".formatted(location));
        Path hidden = lastCopiedFile("src");
        Path away = Files.move(hidden, hidden.resolveSibling("_away"));
        assertFails(statement, DELTA_CLONE_FILE_MISSING, hidden.getFileName().toString());
        assertThat(column("SHOW TABLES")).containsExactly("src");
        assertThat(lastOperation("copy", "phase")).isEqualTo("failed");

        // This leaves a copy of each sort: whole, cut short, and old enough to be vacuumed
        Files.move(away, hidden);
        run(deep("src", "model"));
        List<Path> copies = new ArrayList<>();
        for (Path file : dataFiles(folder("model")).subList(0, 3)) {
            copies.add(Files.copy(file, Files.createDirectories(path(location)).resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING));
        }
        Files.write(copies.get(1), new byte[4]);
        Files.setLastModifiedTime(copies.get(2), FileTime.from(Instant.now().minus(Duration.ofDays(8))));
        long usable = dataFiles(path(location)).size() - 2;

        run(statement);
        assertThat(lastOperation("copy", "files_copied")).isEqualTo(6 - usable);
        assertThat(ids("copy")).hasSize(6);
        assertThat(dataFiles(path(location))).hasSize(6);
    }

    @Test
    void failedReplaceLeavesTheTarget()
            throws IOException
    {
        createSource("src");
        run("CREATE TABLE t AS SELECT 9 id");
        Files.write(dataFiles(folder("src")).getLast(), new byte[3]);
        assertFails(deep("src", "t", REPLACE), DELTA_CLONE_BAD_DATA_FILE, dataFiles(folder("src")).getLast().getFileName().toString());
        assertThat(ids("t")).containsExactly(9);
        assertThat(version("t")).isZero();
    }

    @Test
    void aFileThatARefreshAddsAgainKeepsItsRowIds()
            throws IOException
    {
        run(("CREATE TABLE src WITH (%s, extra_properties = MAP(ARRAY['delta.enableRowTracking'], ARRAY['true'])) AS SELECT * FROM "
                + "(VALUES 1, 2) t(id)")
                .formatted(VECTORS));
        run(shallow("src", "dev"), deep("src", "copy"), "DELETE FROM src WHERE id = 1", refresh("dev"), refresh("copy"));

        for (String clone : List.of("dev", "copy")) {
            assertThat(actions(clone, "add")).map(add -> add.path("baseRowId") + "@" + add.path("defaultRowCommitVersion"))
                    .containsExactly("0@0", "0@0");
            assertThat(ids(clone)).containsExactly(2);
        }
    }
}
