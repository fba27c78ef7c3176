package io.deltaclone.operation.purge;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CHANGE_FEED_UNAVAILABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

final class TestPurge
        extends PurgeTest
{
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDeletedRowLeavesNoTrace(boolean vectors)
            throws IOException
    {
        createPeople("change_data_feed_enabled = true, checkpoint_interval = 2, deletion_vectors_enabled = " + vectors);
        run("INSERT INTO src VALUES (4, 'dee')", "DELETE FROM src WHERE id = 2");
        Object untouched = value("SELECT \"$path\" FROM src WHERE id = 4");
        assertThat(leaks("src"))
                .contains("_delta_log/00000000000000000000.json")
                .anyMatch(file -> file.startsWith("part-"))
                .anyMatch(file -> file.startsWith("_change_data/"));

        assertThat(purge("src"))
                .containsEntry("rewritten_data_files_count", vectors ? 1L : 0L)
                .containsEntry("removed_hidden_rows_count", vectors ? 1L : 0L)
                .containsEntry("removed_versions_count", vectors ? 4L : 3L)
                .containsEntry("foreign_files_count", 0L)
                .containsEntry("clones_with_old_rows_count", 0L);

        assertThat(leaks("src")).isEmpty();
        assertThat(ids("src")).containsExactly(1, 3, 4);
        assertThat(value("SELECT files_deleted FROM system.clone_operations WHERE operation = 'purge' AND target = 'lake.%s.src'"
                .formatted(schema))).isEqualTo(vectors ? 3L : 2L);
        assertThat(value("SELECT \"$path\" FROM src WHERE id = 4")).isEqualTo(untouched);
        assertThat(column("SELECT operation FROM \"src$history\"")).containsExactly("PURGE");
        long purged = version("src");
        for (long version = 0; version < purged; version++) {
            assertFails("SELECT * FROM src FOR VERSION AS OF " + version, DELTA_CLONE_VERSION_NOT_FOUND);
        }
        String feed = "SELECT id FROM TABLE(system.table_changes('%s', 'src', %s))";
        assertFails(feed.formatted(schema, 0), DELTA_CLONE_CHANGE_FEED_UNAVAILABLE);
        assertFails(call("deep_clone(source => '#.src', target => 'old', version => 0)"), DELTA_CLONE_VERSION_NOT_FOUND);

        run("INSERT INTO src VALUES (5, 'eve')");
        assertThat(column(feed.formatted(schema, purged))).containsExactly(5);
        assertThat(ids("src FOR VERSION AS OF " + purged)).containsExactly(1, 3, 4);
        assertThat(purge("src")).containsEntry("removed_versions_count", 2L).containsEntry("rewritten_data_files_count", 0L);
        assertThat(ids("src")).containsExactly(1, 3, 4, 5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "id"})
    void droppedColumnsAndFieldsGo(String mapping)
            throws IOException
    {
        String columns = "id integer, r row(a varchar, b varchar), l array(row(c varchar)), m map(varchar, integer)";
        String values = "INSERT INTO src VALUES (%s, ('a', '%s'), ARRAY[ROW('c')], MAP(ARRAY['k'], ARRAY[1])%s)";
        run("CREATE TABLE src (%s, name varchar) WITH (column_mapping_mode = '%s')".formatted(columns, mapping),
                values.formatted(1, "b", ", '" + SECRET + "'"),
                "ALTER TABLE src DROP COLUMN name",
                values.formatted(2, SECRET, ""),
                "ALTER TABLE src DROP COLUMN r.b",
                "ALTER TABLE src ADD COLUMN name varchar",
                "INSERT INTO src VALUES (3, ROW('a'), ARRAY[ROW('c')], MAP(ARRAY['k'], ARRAY[1]), 'new')");
        List<List<Object>> before = rows("SELECT * FROM src ORDER BY id");
        assertThat(leaks("src")).filteredOn(file -> file.startsWith("part-")).hasSize(2);

        assertThat(purge("src")).containsEntry("rewritten_data_files_count", 2L);
        assertThat(leaks("src")).isEmpty();
        assertThat(rows("SELECT * FROM src ORDER BY id")).isEqualTo(before);
    }

    @Test
    void aDeletedPartitionLeavesNeitherFolderNorTombstone()
            throws IOException
    {
        createPeople("partitioned_by = ARRAY['name'], checkpoint_interval = 1");
        run("DELETE FROM src WHERE name = '%s'".formatted(SECRET));
        assertThat(leaks("src")).contains("name=" + SECRET, "_delta_log/00000000000000000001.checkpoint.parquet");

        purge("src");
        run("INSERT INTO src VALUES (4, 'dee')");
        assertThat(leaks("src")).isEmpty();

        run("DELETE FROM src");
        purge("src");
        assertThat(ids("src")).isEmpty();
        assertThat(files(folder("src"))).allMatch(file -> file.getParent().endsWith("_delta_log"));
    }

    @Test
    void derivedFilesGoAndOtherToolsFilesAreCounted()
            throws IOException
    {
        createPeople("");
        Path folder = folder("src");
        Path checksum = folder.resolve("." + path((String) value("SELECT DISTINCT \"$path\" FROM src")).getFileName() + ".crc");
        List<String> derived = List.of(
                "orphan.parquet",
                ".orphan.parquet.crc",
                ".delta-clone-staged-1",
                "orphan.parquet.replaced",
                "written-1.bin",
                "_clone-%s.parquet.crc32c".formatted("0".repeat(32)),
                "_old=1/orphan.parquet",
                "_temporary/0/part",
                "_delta_log/_trino_meta/extended_stats.json",
                "_delta_log/_sidecars/x.parquet",
                "_delta_log/.tmp/00000000000000000000.json.1",
                "_delta_log/.tmp/00000000000000000001.json.1",
                "_delta_log/.00000000000000000000.json.crc",
                "_delta_log/00000000000000000000.00000000000000000000.compacted.json");
        List<String> foreign = List.of("_checkpoints/offsets/0", "inner/_delta_log/00000000000000000000.json", "inner/data.parquet");
        for (List<String> names : List.of(derived, foreign)) {
            for (String name : names) {
                Files.createDirectories(folder.resolve(name).getParent());
                Files.writeString(folder.resolve(name), "planted");
            }
        }
        Files.writeString(checksum, "live");
        Path outside = Files.createDirectories(path(lake.newLocation()));
        Files.writeString(outside.resolve("other"), "planted");
        Files.createSymbolicLink(folder.resolve("linked"), outside);

        assertThat(purge("src")).containsEntry("foreign_files_count", foreign.size() + 1L);
        assertThat(derived).noneMatch(name -> Files.exists(folder.resolve(name)));
        assertThat(foreign).allMatch(name -> Files.exists(folder.resolve(name)));
        assertThat(checksum).exists();
        assertThat(folder.resolve("linked/other")).exists();
    }

    @Test
    void logRetentionTakesWhatIsLeftOfTheCommits()
            throws IOException
    {
        createPeople("checkpoint_interval = 2");
        purge("src");
        Path log = folder("src").resolve("_delta_log");
        for (Path file : files(log)) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(40))));
        }
        assertThat(log.resolve("00000000000000000000.json")).exists();
        run("INSERT INTO src VALUES (4, 'dee')");
        assertThat(log.resolve("00000000000000000000.json")).doesNotExist();
        assertThat(ids("src FOR VERSION AS OF 1")).containsExactly(1, 2, 3);
    }

    @Test
    void aRefusedOrExplainedPurgeChangesNothing()
            throws IOException
    {
        createPeople("partitioned_by = ARRAY['name']");
        run("DELETE FROM src WHERE id = 2");
        Path folder = folder("src");
        Path live = path((String) value("SELECT \"$path\" FROM src WHERE id = 1"));
        List<Path> before = files(folder);

        run("EXPLAIN ALTER TABLE src EXECUTE purge");
        assertFails("ALTER TABLE src EXECUTE purge WHERE name = 'ann'", NOT_SUPPORTED, "WHERE");
        assertFails("ALTER TABLE src EXECUTE purge(on_clones => 'yes')", DELTA_CLONE_INVALID_ARGUMENT, "on_clones");
        // The file that the log fails to name would look like an old one
        Path misnamed = Files.move(live, live.resolveSibling("misnamed.parquet"));
        assertFails("ALTER TABLE src EXECUTE purge", DELTA_CLONE_FILE_MISSING);
        Files.move(misnamed, live);
        assertThat(files(folder)).isEqualTo(before);

        Files.createSymbolicLink(folder.resolve("_delta_log"), Files.move(folder.resolve("_delta_log"), folder.resolveSibling("log")));
        assertFails("ALTER TABLE src EXECUTE purge", DELTA_CLONE_INVALID_LOCATION, "link");
    }
}
