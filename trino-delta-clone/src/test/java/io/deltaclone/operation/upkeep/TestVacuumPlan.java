package io.deltaclone.operation.upkeep;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * {@code vacuum_plan} and {@code system.storage}, judged by the files on the disk.
 */
final class TestVacuumPlan
{
    private static final String PLAN = "SELECT %s FROM TABLE(system.vacuum_plan(target => ' Main.Src ', retention => '%s'))";
    private static final String SIZES = "SELECT table_name, live_bytes, history_bytes, kept_for_clones_bytes, borrowed_bytes "
            + "FROM system.storage";

    private final Site site = new Site();
    private final Client client = site.start(Map.of());

    @AfterEach
    void stop()
            throws IOException
    {
        site.close();
    }

    @Test
    void vacuumDoesWhatThePlanSays()
            throws IOException
    {
        client.run("CREATE TABLE src (id int, _part int) WITH (partitioned_by = ARRAY['_part'])");
        Path shared = insert(1);
        client.run("CALL system.shallow_clone('main.src', 'main.a')");
        Path lent = insert(2);
        client.run("CALL system.shallow_clone('main.src', 'main.src@b')");
        Path old = insert(3);
        Path live = insert(4);
        client.run("DELETE FROM src WHERE _part < 4");
        Path root = client.folder("src");
        Path orphan = Files.writeString(root.resolve("orphan.parquet"), "orphan");
        Files.writeString(root.resolve("_SUCCESS"), "hidden");
        Files.writeString(Files.createDirectories(root.resolve("nested/_delta_log")).resolve("00000000000000000000.json"), "{}");
        Files.writeString(root.resolve("nested/its.parquet"), "another table's");
        String a = site.name + ".main.a";
        String b = site.name + ".main.\"src@b\"";
        long kept = Files.size(shared) + Files.size(lent);
        long going = Files.size(old) + Files.size(orphan);

        List<Path> before = new ArrayList<>(Folders.files(root));
        assertThat(client.rows(PLAN.formatted("*", "0s"))).containsExactlyInAnyOrder(
                planned(shared, "keep", b + ", " + a),
                planned(lent, "keep", b),
                planned(old, "delete", null),
                planned(orphan, "delete", null));
        assertThat(client.rows(PLAN.formatted("*", "1h"))).containsExactlyInAnyOrder(
                planned(shared, "keep", b + ", " + a + ", retention"),
                planned(lent, "keep", b + ", retention"),
                planned(old, "keep", "retention"),
                planned(orphan, "keep", "retention"));
        assertThat(client.rows(SIZES)).containsExactlyInAnyOrder(
                List.of("src", Files.size(live), going, kept, 0L),
                List.of("a", 0L, 0L, 0L, Files.size(shared)),
                List.of("src@b", 0L, 0L, 0L, kept));
        assertThat(Folders.files(root)).isEqualTo(before);

        client.run("CALL system.vacuum('main', 'src', '0s')");
        before.removeAll(List.of(old, orphan));
        assertThat(Folders.files(root)).isEqualTo(before);
        assertThat(client.rows(
                "SELECT files_deleted, bytes_deleted, files_kept, bytes_kept FROM system.clone_operations WHERE operation = 'vacuum'"))
                .containsExactly(List.of(2L, going, 2L, kept));

        Client restricted = site.start(site.withRules(
                """
                {"table": "a", "privileges": []}, {"user": "filtered", "privileges": ["SELECT"], "filter": "id = 4"},
                {"privileges": ["SELECT"]}"""));
        assertThat(restricted.column(PLAN.formatted("needed_by", "0s"))).containsExactlyInAnyOrder(b + ", another clone", b);
        assertThat(restricted.column("SELECT table_name FROM system.storage")).containsExactlyInAnyOrder("src", "src@b");
        restricted.as("filtered").assertFails(PLAN.formatted("*", "0s"), PERMISSION_DENIED, "row filter");
    }

    @Test
    void droppedTablesCostToo()
            throws IOException
    {
        client.run("CREATE TABLE src (id int, _part int)");
        long lent = Files.size(insert(1));
        client.run("CALL system.shallow_clone('main.src', 'main.a')");
        client.run("CALL system.shallow_clone(source => 'main.src', target => 'main.links', link => 'symbolic')");
        long own = Files.size(insert(2));
        client.with("drop_retention", "1d").run("DROP TABLE src", "DROP TABLE a");
        assertThat(client.rows(SIZES + " WHERE dropped_at IS NOT NULL"))
                .containsExactlyInAnyOrder(List.of("src", 0L, own, lent, 0L), List.of("a", 0L, 0L, 0L, lent));
        assertThat(client.rows(SIZES + " WHERE table_name = 'links'")).containsExactly(List.of("links", 0L, 0L, 0L, lent));

        client.run("CALL system.undrop_table('main.src')", "DROP TABLE src");
        assertThat(client.rows(SIZES + " WHERE table_name = 'src'")).containsExactly(List.of("src", 0L, 0L, lent, 0L));
    }

    @Test
    void whatCannotBeToldIsNotGuessed()
            throws IOException
    {
        client.run("CREATE TABLE src (id int, _part int)");
        Path file = insert(1);
        client.run("CALL system.shallow_clone('main.src', 'main.a')");
        Path clone = client.folder("a");
        Path away = Files.move(clone.resolve("_delta_log"), site.folder.resolve("away"));
        client.assertFails(PLAN.formatted("*", "0s"), DELTA_CLONE_FILES_IN_USE, "holds no table");
        assertThat(client.rows(SIZES)).containsExactlyInAnyOrder(
                Arrays.asList("src", Files.size(file), null, null, 0L),
                Arrays.asList("a", null, null, null, null));

        Files.move(away, clone.resolve("_delta_log"));
        Files.delete(file);
        client.assertFails(PLAN.formatted("*", "0s"), DELTA_CLONE_FILE_MISSING, file.toString());
        client.assertFails(PLAN.formatted("*", "soon"), DELTA_CLONE_INVALID_ARGUMENT, "retention", "'7d'");
        String plan = "SELECT * FROM TABLE(system.vacuum_plan(%s, '7d'))";
        for (String target : List.of("NULL", "'main'", "'elsewhere.main.src'")) {
            client.assertFails(plan.formatted(target), DELTA_CLONE_INVALID_ARGUMENT, "target", "'sales.orders'");
        }
        client.assertFails(plan.formatted("'main.missing'"), TABLE_NOT_FOUND, "missing");
    }

    @Test
    void aReadOnlyReplicaWithChecksumsIsMeasuredVacuumedAndPurged()
            throws IOException
    {
        client.run("CREATE TABLE origin (id int, p int) WITH (partitioned_by = ARRAY['p'])", "INSERT INTO origin VALUES (1, 1), (2, 2)");
        // Other writers log no checksum, so each copy gets a file for one
        Path commit = client.folder("origin").resolve("_delta_log/%020d.json".formatted(1));
        Files.writeString(commit, Files.readString(commit).replace("clone.crc32c", "other"));
        long old = (long) client.value("SELECT \"$file_size\" FROM origin WHERE p = 1");
        long live = (long) client.value("SELECT \"$file_size\" FROM origin WHERE p = 2");
        client.run(
                "DELETE FROM origin WHERE p = 1",
                "CALL system.deep_clone(source => 'main.origin', target => 'main.src', history => true, read_only => true)");

        assertThat(client.rows(SIZES + " WHERE table_name = 'src'")).containsExactly(List.of("src", live, old, 0L, 0L));
        assertThat(client.column(PLAN.formatted("action", "0s"))).containsExactly("delete", "delete");
        assertThat(client.column(PLAN.formatted("action", "60d"))).containsExactly("keep", "keep");

        client.run("ALTER TABLE src EXECUTE purge", "CALL system.vacuum('main', 'src', '60d')");
        assertThat(client.rows(PLAN.formatted("*", "60d"))).isEmpty();
        assertThat(client.rows("SELECT * FROM TABLE(system.verify('main.src', 'content'))")).isEmpty();
        assertThat(client.value("SELECT files_deleted FROM system.clone_operations WHERE operation = 'purge'")).isEqualTo(2L);
    }

    private Path insert(int id)
    {
        client.run("INSERT INTO src VALUES (%1$s, %1$s)".formatted(id));
        return Path.of(StoragePath.parse((String) client.value("SELECT \"$path\" FROM src WHERE id = " + id)).path());
    }

    private static List<Object> planned(Path file, String action, String neededBy)
            throws IOException
    {
        return Arrays.asList("file://" + file, Files.size(file), action, neededBy);
    }
}
