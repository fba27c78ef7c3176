package io.deltaclone.interop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REF_NOT_FOUND;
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
    }

    @Test
    void pinsOutlastTheRefsThatClonesFollow()
    {
        long first = currentSnapshot();
        run("INSERT INTO rest.#.t VALUES 3");
        long second = currentSnapshot();
        changeRefs(refs -> refs.createTag("v1.0", first).createBranch("audit", first));
        run("ALTER TABLE rest.#.t ADD COLUMN note varchar",
                "CALL system.shallow_clone(source => 'rest.#.t@v1.0', target => 'tagged', pin_snapshot => true)",
                "CALL system.shallow_clone(source => 'rest.#.t', target => '#.delta', ref => 'audit', pin_snapshot => true)");
        lake.as("stranger").assertFails(sql("CALL system.deep_clone('rest.#.t@nope', '#.c')"), PERMISSION_DENIED, "Access Denied");
        lake.as("masked").assertFails(sql("CALL system.deep_clone('rest.#.t@audit', '#.c')"), PERMISSION_DENIED, "Access Denied");

        changeRefs(refs -> refs.replaceTag("v1.0", second).replaceBranch("audit", second));
        run("CALL system.refresh_clone('rest.#.tagged')", "CALL system.refresh_clone('#.delta')");
        changeRefs(refs -> refs.removeTag("v1.0").removeBranch("audit"));
        run("CREATE OR REPLACE TABLE rest.#.t AS SELECT 7 id",
                "ALTER TABLE rest.#.t EXECUTE expire_snapshots(retention_threshold => '0s')");
        lake.assertFails(sql("CALL system.refresh_clone('rest.#.tagged')"), DELTA_CLONE_REF_NOT_FOUND, "'v1.0'");
        assertThat(tags()).containsExactly(second, second);
        assertThat(List.of(status("tagged"), status("delta"))).containsOnly("healthy");
        assertThat(rows("SELECT * FROM rest.#.tagged ORDER BY id")).containsExactly(List.of(1), List.of(2), List.of(3));
        assertThat(ids("#.delta")).containsExactly(1, 2, 3);
    }

    @Test
    void theSchemaAloneFromEitherFormat()
    {
        lake.create(sql("#.d"), 1, 2);
        Map.of("rest.#.t", "rest.#.of_iceberg", "#.d", "rest.#.of_delta").forEach((source, clone) -> {
            String schemaOnly = "CALL system.refresh_clone(clone => '%s', schema_only => true)".formatted(clone);
            run("CALL system.shallow_clone('%s', '%s')".formatted(source, clone),
                    "ALTER TABLE %s ADD COLUMN a integer".formatted(source),
                    schemaOnly,
                    "INSERT INTO %s VALUES (3, 30)".formatted(source),
                    "CALL system.refresh_clone('%s')".formatted(clone),
                    "ALTER TABLE %s ADD COLUMN own integer".formatted(clone),
                    "INSERT INTO %s VALUES (9, 90, 900)".formatted(clone),
                    "ALTER TABLE %s ADD COLUMN b integer".formatted(source));
            justBefore(COMMIT, "INSERT INTO %s VALUES (10, 100, 1000)".formatted(clone));
            run(schemaOnly);
            assertThat(rows("SELECT id, a, coalesce(own, 0) FROM %s WHERE id > 2 AND b IS NULL ORDER BY id".formatted(clone)))
                    .containsExactly(List.of(3, 30, 0), List.of(9, 90, 900), List.of(10, 100, 1000));
        });
    }

    @Test
    void aRefreshPassesDefinitionsThatCameAndWent()
    {
        run("CALL system.shallow_clone('rest.#.t', 'c')",
                "CREATE OR REPLACE TABLE rest.#.t WITH (partitioning = ARRAY['p'], sorted_by = ARRAY['q']) AS SELECT 3 id, 4 p, 5 q",
                "CREATE OR REPLACE TABLE rest.#.t AS SELECT 6 id, 7 r",
                "CALL system.refresh_clone('rest.#.c')");
        assertThat(rows("TABLE rest.#.c")).containsExactly(List.of(6, 7));

        String expire = "ALTER TABLE rest.#.u EXECUTE expire_snapshots(retention_threshold => '0s', clean_expired_metadata => true)";
        run("CREATE TABLE rest.#.u AS SELECT 1 id",
                "CALL system.shallow_clone('rest.#.u', 'd')",
                "ALTER TABLE rest.#.u ADD COLUMN a integer",
                "ALTER TABLE rest.#.u ADD COLUMN b integer",
                "INSERT INTO rest.#.u VALUES (2, 20, 200)",
                expire,
                "CALL system.refresh_clone('rest.#.d')",
                "ALTER TABLE rest.#.u ADD COLUMN brief integer",
                "ALTER TABLE rest.#.u DROP COLUMN brief",
                "INSERT INTO rest.#.u VALUES (3, 30, 300)",
                expire,
                "CALL system.refresh_clone('rest.#.d')");
        asAnotherEngine(catalog -> assertThat(catalog.loadTable(identifier("d")).schemas()).containsOnlyKeys(2));
        assertThat(rows("SELECT * FROM rest.#.d WHERE id > 1 ORDER BY id")).containsExactly(List.of(2, 20, 200), List.of(3, 30, 300));
    }

    @Test
    void aCreationThatArrivesLateKeepsItsMetadata()
            throws IOException
    {
        String clone = "CALL system.deep_clone('rest.#.t', 'late')";
        proxy.injectAlways(Fault.DROP_REQUEST, REGISTER);
        lake.assertFails(sql(clone), DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, "No file has been deleted");
        Path first = Folders.files(folder("t").getParent()).stream()
                .filter(file -> file.toString().matches(".*/late-.*\\.metadata\\.json"))
                .collect(onlyElement());
        justBefore(REGISTER, () -> asAnotherEngine(catalog -> catalog.registerTable(identifier("late"), "file://" + first)));
        lake.assertFails(sql(clone), TABLE_ALREADY_EXISTS, "already exists");
        run("CALL system.maintain_clones('#')");
        assertThat(ids("rest.#.late")).containsExactly(1, 2);
    }

    @Test
    void onlyAPurgeReleasesAClonesPin()
            throws IOException
    {
        for (String clone : List.of("purged", "unregistered")) {
            run(("CALL system.shallow_clone(source => 'rest.#.t', target => '%s', pin_snapshot => true, "
                    + "properties => MAP(ARRAY['write.metadata.previous-versions-max'], ARRAY['1']))").formatted(clone));
        }
        run("INSERT INTO rest.#.purged VALUES 3", "INSERT INTO rest.#.purged VALUES 4");
        Path purged = folder("purged");
        asAnotherEngine(catalog -> catalog.dropTable(identifier("unregistered"), false));
        run("DROP TABLE rest.#.purged", "CALL system.maintain_clones('#')");
        assertThat(Folders.files(purged)).as("too old for the purge").anyMatch(file -> file.toString().endsWith(".metadata.json"));
        assertThat(tags()).hasSize(1);
    }

    @Test
    void aCloneOfACloneShowsThatItsDeltaSourceIsGone()
            throws IOException
    {
        lake.create(sql("#.d"), 1, 2);
        run("CALL system.shallow_clone('#.d', 'rest.#.c')", "CALL system.shallow_clone('rest.#.c', 'child')");
        for (Path file : Folders.files(lake.folder(sql("#.d")))) {
            Files.delete(file);
        }
        assertThat(status("child")).isEqualTo("broken");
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
        justBefore(victim, () -> run(statements));
    }

    private void justBefore(Predicate<Request> victim, Runnable rival)
    {
        AtomicBoolean pending = new AtomicBoolean(true);
        proxy.inject(request -> {
            if (victim.test(request) && pending.getAndSet(false)) {
                rival.run();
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

        // One that is Polaris
        gateway.editReplies(reply -> {
            if (reply.has("endpoints")) {
                reply.withArrayProperty("endpoints").add("GET polaris/v1/{prefix}/namespaces/{namespace}/generic-tables");
            }
        });
        Client polaris = host(Map.of());
        polaris.assertFails(sql("CALL system.shallow_clone('rest.#.t', 'risky')"), DELTA_CLONE_UNSUPPORTED_FEATURE, "Use deep_clone");
        polaris.run(sql("CALL system.deep_clone('rest.#.t', 'risky')"));

        // One that can't register, in a file that names no file system
        gateway.editReplies(reply -> reply.withArrayProperty("endpoints").removeIf(endpoint -> endpoint.asText().endsWith("/register")));
        host(Map.of("iceberg.rest-catalog.case-insensitive-name-matching", "true"))
                .assertFails(sql("CALL system.deep_clone('rest.#.t', 'c')"), DELTA_CLONE_UNSUPPORTED_FEATURE, "does not register");
    }
}
