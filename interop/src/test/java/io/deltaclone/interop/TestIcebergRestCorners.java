package io.deltaclone.interop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
final class TestIcebergRestCorners
        extends IcebergRestTest
{
    @Test
    void otherWaysIn()
            throws IOException
    {
        run("CREATE TABLE #.d WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2) v(id)",
                "DELETE FROM #.d WHERE id = 1",
                "ALTER TABLE #.d EXECUTE deep_clone(target => 'rest.#.executed')",
                "INSERT INTO #.d VALUES 3",
                "CALL system.refresh_clone('rest.#.executed')");
        assertThat(ids("rest.#.executed")).containsExactly(2, 3);
        lake.as("reader").assertFails(
                sql("ALTER TABLE #.d EXECUTE deep_clone(target => 'rest.#.denied')"),
                PERMISSION_DENIED,
                "Access Denied");

        // A guard's tag holds no file of a Delta source beyond the clone's retention
        lake.create(sql("#.brief"), 1);
        run("CALL system.shallow_clone(source => '#.brief', target => 'rest.#.brief', "
                        + "properties => MAP(ARRAY['history.expire.max-snapshot-age-ms'], ARRAY['1']))",
                "TRUNCATE TABLE #.brief",
                "CALL system.refresh_clone('rest.#.brief')",
                "CALL system.vacuum('#', 'brief', '0s')");
        assertThat(Folders.dataFiles(lake.folder(sql("#.brief")))).isEmpty();

        run("CALL system.shallow_clone('rest.#.t@main', 'c')",
                "INSERT INTO rest.#.c VALUES 9",
                "ALTER TABLE rest.#.t ADD COLUMN note varchar",
                "CALL system.refresh_clone(clone => 'rest.#.c', schema_only => true)");
        assertThat(lake.column(sql("SELECT id FROM rest.#.c WHERE note IS NULL"))).containsExactlyInAnyOrder(1, 2, 9);
    }

    @Test
    void aCreationThatNeverArrivedIsFinishedOrCleared()
            throws IOException
    {
        proxy.injectAlways(Fault.DROP_REQUEST, REGISTER);
        lake.assertFails(
                sql("CALL system.deep_clone('rest.#.t', 'again')"),
                DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN,
                "No file has been deleted");
        lake.assertFails(
                sql("CALL system.deep_clone('rest.#.t', 'never')"),
                DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN,
                "No file has been deleted");
        proxy.reset();
        assertThat(status("never")).isEqualTo("abandoned");

        run("CALL system.deep_clone('rest.#.t', 'again')", "CALL system.maintain_clones('#')");
        assertThat(ids("rest.#.again")).containsExactly(1, 2);
        assertThat(Folders.files(folder("t").getParent())).allMatch(file -> !file.toString().contains("/never-"));
    }

    @Test
    void anotherEnginesCommitOrRenameWins()
    {
        run("CALL system.shallow_clone('rest.#.t', 'c')", "INSERT INTO rest.#.t VALUES 3");
        String refresh = sql("CALL system.refresh_clone(clone => 'rest.#.c', discard_changes => true)");
        justBefore(COMMIT, "INSERT INTO rest.#.c VALUES 9");
        lake.assertFails(refresh, TRANSACTION_CONFLICT, "was changed");
        assertThat(ids("rest.#.c")).containsExactly(1, 2, 9);

        justBefore(COMMIT, "ALTER TABLE rest.#.c RENAME TO rest.#.old", "CREATE TABLE rest.#.c AS SELECT 8 id");
        lake.assertFails(refresh, TRANSACTION_CONFLICT, "was changed");
        assertThat(ids("rest.#.c")).containsExactly(8);

        justBefore(REGISTER, "CREATE TABLE rest.#.taken AS SELECT 7 id");
        lake.assertFails(sql("CALL system.deep_clone('rest.#.t', 'taken')"), TABLE_ALREADY_EXISTS, "already exists");
        assertThat(ids("rest.#.taken")).containsExactly(7);

        run("CALL system.deep_clone(source => 'rest.#.t', target => 'expired', expires_after => '1ms')");
        justBefore(request -> request.method().equals("DELETE"), "ALTER TABLE rest.#.expired RENAME TO rest.#.kept");
        lake.assertFails(sql("CALL system.maintain_clones('#')"), DELTA_CLONE_INCOMPLETE, "was renamed");
        assertThat(ids("rest.#.kept")).containsExactly(1, 2, 3);

        run("ALTER TABLE rest.#.t RENAME TO rest.#.moved");
        lake.assertFails(sql("CALL system.refresh_clone('rest.#.old')"), DELTA_CLONE_SOURCE_CHANGED, "dropped or renamed");
    }

    private void justBefore(Predicate<Request> victim, String... statements)
    {
        AtomicBoolean pending = new AtomicBoolean(true);
        proxy.inject(request -> {
            if (victim.test(request) && pending.getAndSet(false)) {
                run(statements);
            }
            return Fault.NONE;
        });
    }

    @Test
    void refreshesThatGiveUpHistory()
    {
        run("CALL system.shallow_clone('rest.#.t', 'c')",
                "ALTER TABLE rest.#.c ADD COLUMN own varchar",
                "INSERT INTO rest.#.c VALUES (9, 'x')",
                "CALL system.refresh_clone(clone => 'rest.#.c', discard_changes => true)",
                "ALTER TABLE rest.#.t ADD COLUMN n integer",
                "INSERT INTO rest.#.t VALUES (3, 30)",
                "CALL system.refresh_clone('rest.#.c')");
        assertThat(rows("SELECT * FROM rest.#.c WHERE id > 2")).containsExactly(List.of(3, 30));

        run("CALL system.shallow_clone('rest.#.t', 'twice')",
                "ALTER TABLE rest.#.twice ADD COLUMN own varchar",
                "ALTER TABLE rest.#.t ADD COLUMN theirs date");
        lake.assertFails(
                sql("CALL system.refresh_clone(clone => 'rest.#.twice', discard_changes => true)"),
                DELTA_CLONE_CANNOT_REPLACE,
                "new name");
        assertThat(ids("rest.#.twice")).containsExactly(1, 2, 3);

        run("CALL system.deep_clone(source => 'rest.#.t', target => 'c', mode => 'refresh')",
                "ALTER TABLE rest.#.c EXECUTE expire_snapshots(retention_threshold => '0s')",
                "CALL system.deep_clone('rest.#.c', 'd')",
                "DROP TABLE rest.#.c");
        assertThat(ids("rest.#.t")).containsExactly(1, 2, 3);
        assertThat(ids("rest.#.d")).containsExactly(1, 2, 3);
    }

    @Test
    void formatVersionsAndRowIds()
    {
        for (int version : List.of(1, 3)) {
            run("CREATE TABLE rest.#.v%s WITH (format_version = %<s) AS SELECT 1 id".formatted(version),
                    "CALL system.shallow_clone('rest.#.v%s', 'c%<s')".formatted(version),
                    "INSERT INTO rest.#.v%s VALUES 2, 3".formatted(version),
                    "CALL system.refresh_clone('rest.#.c%s')".formatted(version),
                    "INSERT INTO rest.#.c%s VALUES 4".formatted(version));
            assertThat(ids("rest.#.c" + version)).containsExactly(1, 2, 3, 4);
        }
        assertThat(lake.column(sql("SELECT \"$row_id\" FROM rest.#.c3"))).doesNotContainNull().doesNotHaveDuplicates();
    }

    @Test
    void upkeepPutsTheGuardBack()
            throws IOException
    {
        run("CALL system.shallow_clone('rest.#.t', 'c')",
                "ALTER TABLE rest.#.c SET PROPERTIES extra_properties = MAP(ARRAY['gc.enabled'], ARRAY['true'])",
                "DELETE FROM rest.#.c",
                "ALTER TABLE rest.#.c EXECUTE expire_snapshots(retention_threshold => '0s')");
        assertThat(status("c")).isEqualTo("at_risk");
        run("CALL system.maintain_clones('#')", "DROP TABLE rest.#.c");
        assertThat(ids("rest.#.t")).containsExactly(1, 2);

        // The limit that the manual warns of, which also shows that this server's purge can take borrowed files
        run("CALL system.shallow_clone('rest.#.t', 'c')",
                "ALTER TABLE rest.#.c SET PROPERTIES extra_properties = MAP(ARRAY['gc.enabled'], ARRAY['true'])",
                "DROP TABLE rest.#.c");
        assertThat(Folders.dataFiles(folder("t"))).isEmpty();
    }

    @Test
    void serversDiffer()
    {
        run("CREATE SCHEMA rest.\"#.inner\"", "CALL system.shallow_clone('rest.#.t', 'rest.\"#.inner\".\"a b\"')");
        assertThat(ids("rest.\"#.inner\".\"a b\"")).containsExactly(1, 2);

        // One whose namespaces have no location
        AtomicReference<JsonNode> removed = new AtomicReference<>();
        gateway.editReplies(reply -> {
            if (reply.has("namespace") && reply.path("properties") instanceof ObjectNode properties) {
                removed.set(properties.remove("location"));
            }
        });
        run("CALL system.deep_clone('rest.#.t', 'placed')");
        assertThat(removed.get()).isNotNull();
        assertThat(ids("rest.#.placed")).containsExactly(1, 2);

        // One that can't register, in a file that names no file system
        gateway.editReplies(reply -> reply.withArrayProperty("endpoints").removeIf(endpoint -> endpoint.asText().endsWith("/register")));
        host(Map.of("iceberg.rest-catalog.case-insensitive-name-matching", "true"))
                .assertFails(sql("CALL system.deep_clone('rest.#.t', 'c')"), DELTA_CLONE_UNSUPPORTED_FEATURE, "does not register");
    }
}
