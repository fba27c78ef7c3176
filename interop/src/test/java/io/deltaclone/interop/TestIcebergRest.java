package io.deltaclone.interop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableMap;
import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REST_CATALOG_DENIED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REST_CATALOG_ERROR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Iceberg's reference server, judged by Trino's Iceberg connector as the catalog {@code rest}. Only our connector's requests pass the proxy
 * and the gateway. In the statements, # stands for a schema that both catalogs have; it starts with {@code rest.#.t}, of ids 1 and 2.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestIcebergRest
{
    private static final Predicate<Request> REGISTER = request -> request.path().endsWith("/register");
    private static final Predicate<Request> COMMIT = request -> request.method().equals("POST") && request.path().contains("/tables/");
    private static final String RULES = """
            {"schemas": [{"user": "stranger", "owner": false}, {"owner": true}], "tables": [
              {"user": "stranger", "privileges": []},
              {"user": "reader", "privileges": ["SELECT"]},
              {"user": "filtered", "privileges": ["SELECT"], "filter": "id = 1"},
              {"user": "masked", "privileges": ["SELECT"], "columns": [{"name": "id", "mask": "0"}]},
              {"privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP"]}]}
            """;

    private IcebergRest server;
    private RestGateway gateway;
    private FaultyProxy proxy;
    private Client lake;
    private String schema;

    @BeforeAll
    void start()
            throws IOException
    {
        server = IcebergRest.onDisk();
        gateway = new RestGateway(server.uri());
        proxy = FaultyProxy.delaying(gateway.uri(), Duration.ZERO);
        Lake.shared().addIcebergCatalog("rest", Map.of(
                "iceberg.catalog.type", "rest",
                "iceberg.rest-catalog.uri", server.uri().toString(),
                "iceberg.rest-catalog.nested-namespace-enabled", "true",
                "iceberg.extended-statistics.collect-on-write", "false",
                "iceberg.allowed-extra-properties", "gc.enabled",
                "iceberg.security", "file",
                "security.config-file", Files.writeString(Workspace.newFolder("rules").resolve("rules.json"), RULES).toString()));
        lake = host(Map.of("fs.local.enabled", "true", "local.location", "/", "iceberg.rest-catalog.nested-namespace-enabled", "true"));
    }

    private Client host(Map<String, String> settings)
    {
        String name = "rest_host_" + randomNameSuffix();
        Path file = IcebergRest.catalogFile(ImmutableMap.<String, String>builder()
                .putAll(RestGateway.catalogProperties(proxy.endpoint()))
                .putAll(settings)
                .buildKeepingLast());
        Lake.shared().addCatalog(name, Map.of(
                "delta.clone.iceberg-catalogs", "REST = " + file,
                "delta.clone.registry-location", Lake.shared().newLocation(),
                "delta.register-table-procedure.enabled", "false",
                "delta.vacuum.min-retention", "0s"));
        return new Client(name);
    }

    @AfterAll
    void stop()
            throws IOException
    {
        if (server != null) {
            proxy.close();
            gateway.close();
            server.close();
        }
    }

    @BeforeEach
    void createSource()
    {
        schema = "s_" + randomNameSuffix();
        run("CREATE SCHEMA #", "CREATE SCHEMA rest.#", "CREATE TABLE rest.#.t AS SELECT * FROM (VALUES 1, 2) v(id)");
    }

    @AfterEach
    void mend()
    {
        proxy.reset();
        gateway.editReplies(_ -> {});
    }

    @Test
    void clonesOfEveryKindFollowTheirSource()
            throws IOException
    {
        run("CALL system.shallow_clone('rest.#.t', 'shallow')",
                "CALL system.deep_clone('rest.#.t', 'rest.#.deep')",
                "CALL system.shallow_clone('rest.#.t', '#.delta')");
        assertThat(ids("rest.#.shallow")).containsExactly(1, 2);
        assertThat(Folders.dataFiles(folder("shallow"))).isEmpty();

        run("ALTER TABLE rest.#.t ADD COLUMN p varchar",
                "ALTER TABLE rest.#.t SET PROPERTIES partitioning = ARRAY['p'], sorted_by = ARRAY['id']",
                "INSERT INTO rest.#.t VALUES (3, 'a b')",
                "DELETE FROM rest.#.t WHERE id = 1");
        assertThat(rows("SELECT catalog_name, table_name, source, versions_behind, status FROM system.clones WHERE schema_name = '#'"))
                .containsExactlyInAnyOrder(
                        List.of("rest", "shallow", sql("rest.#.t"), 2L, "unprotected"),
                        List.of("rest", "deep", sql("rest.#.t"), 2L, "independent"),
                        List.of(lake.catalog(), "delta", sql("rest.#.t"), 2L, "unprotected"));
        for (String clone : List.of("rest.#.shallow", "rest.#.deep", "#.delta")) {
            run("CALL system.refresh_clone('%s')".formatted(clone));
            assertThat(rows("SELECT id, coalesce(p, '') FROM %s ORDER BY id".formatted(clone)))
                    .containsExactly(List.of(2, ""), List.of(3, "a b"));
        }

        run("INSERT INTO rest.#.shallow VALUES (9, 'own')");
        lake.assertFails(sql("CALL system.refresh_clone('rest.#.shallow')"), DELTA_CLONE_HAS_CHANGES, "changed rows");
        lake.assertFails(sql("CALL system.publish_clone('rest.#.shallow')"), DELTA_CLONE_UNSUPPORTED_FEATURE, "Iceberg REST catalog");
        lake.assertFails(sql("CALL system.publish_clone('#.delta')"), DELTA_CLONE_UNSUPPORTED_FEATURE, "format iceberg");
        assertThat(ids("rest.#.t")).containsExactly(2, 3);

        run("DROP TABLE rest.#.t");
        assertThat(ids("rest.#.deep")).containsExactly(2, 3);
        assertThat(status("shallow")).isEqualTo("broken");
    }

    @Test
    void aPurgeTakesNoBorrowedFile()
            throws IOException
    {
        List<Path> before = Folders.dataFiles(folder("t"));
        run("CALL system.shallow_clone('rest.#.t', 'plain')",
                "CALL system.shallow_clone('rest.#.t', 'replaced')",
                "CREATE OR REPLACE TABLE rest.#.replaced AS SELECT 7 id");
        Path plain = folder("plain");
        run("DROP TABLE rest.#.plain", "DROP TABLE rest.#.replaced");

        assertThat(Folders.files(plain)).as("the server has purged").isEmpty();
        assertThat(before).isNotEmpty().allMatch(Files::exists);
        assertThat(ids("rest.#.t")).containsExactly(1, 2);
    }

    @Test
    void claimsProtectADeltaSource()
            throws IOException
    {
        lake.create(sql("#.d"), 1, 2);
        Path source = lake.folder(sql("#.d"));
        run("CALL system.shallow_clone('#.d', 'rest.#.c')",
                "ALTER TABLE #.d ADD COLUMN note varchar",
                "INSERT INTO #.d VALUES (3, 'x')",
                "CALL system.refresh_clone('rest.#.c')");
        assertThat(status("c")).isEqualTo("healthy");

        // Another engine moves the clone to where nobody looks, and then the catalog is down
        run("CREATE SCHEMA rest.#_other", "ALTER TABLE rest.#.c RENAME TO rest.#_other.c", "CALL system.maintain_clones('#')");
        proxy.injectAlways(Fault.DROP_REQUEST, _ -> true);
        run("TRUNCATE TABLE #.d", "CALL system.vacuum('#', 'd', '0s')", "DROP TABLE #.d");
        lake.assertFails(sql("CALL system.maintain_clones('#')"), DELTA_CLONE_INCOMPLETE, "REST catalog rest");
        assertThat(ids("rest.#_other.c")).containsExactly(1, 2, 3);

        proxy.reset();
        run("DROP TABLE rest.#_other.c");
        assertThat(Folders.dataFiles(source)).hasSize(2);
        run("CALL system.maintain_clones('#')");
        assertThat(source).doesNotExist();
    }

    @Test
    @Tag("slow")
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
    void aPinHoldsUntilItsCloneIsKnownToBeGone()
    {
        run("CALL system.shallow_clone(source => 'rest.#.t', target => 'c', pin_snapshot => true)",
                "CALL system.shallow_clone(source => 'rest.#.t', target => '#.delta', pin_snapshot => true)",
                "CREATE OR REPLACE TABLE rest.#.t AS SELECT 3 id",
                "ALTER TABLE rest.#.c RENAME TO rest.#.renamed",
                "CALL system.maintain_clones('#')",
                "ALTER TABLE rest.#.t EXECUTE expire_snapshots(retention_threshold => '0s')");
        assertThat(ids("rest.#.renamed")).containsExactly(1, 2);
        assertThat(List.of(status("renamed"), status("delta"))).containsOnly("healthy");

        run("CALL system.refresh_clone('rest.#.renamed')", "DROP TABLE #.delta");
        assertThat(tags()).containsExactly(lake.value(sql("SELECT snapshot_id FROM rest.#.\"t$refs\" WHERE name = 'main'")));

        run("DROP TABLE rest.#.renamed");
        proxy.injectAlways(Fault.DROP_REQUEST, _ -> true);
        lake.assertFails(sql("CALL system.maintain_clones('#')"), DELTA_CLONE_INCOMPLETE, "REST catalog rest");
        assertThat(tags()).hasSize(1);
        proxy.reset();
        run("CALL system.maintain_clones('rest.#')");
        assertThat(tags()).isEmpty();
    }

    @Test
    void anExpiredCloneGoesAndItsOwnRowsComeBack()
    {
        run("CALL system.shallow_clone(source => 'rest.#.t', target => 'idle', expires_after => '1ms', pin_snapshot => true)",
                "CALL system.shallow_clone(source => 'rest.#.t', target => 'used', expires_after => '1ms')",
                "INSERT INTO rest.#.used VALUES 9");
        Path idle = folder("idle");
        lake.as("reader").run(sql("CALL system.maintain_clones('#')"));
        assertThat(lake.tables(sql("rest.#"))).hasSize(3);

        run("CALL system.maintain_clones('#')");
        assertThat(lake.tables(sql("rest.#"))).containsExactly("t");
        assertThat(idle).doesNotExist();
        assertThat(tags()).isEmpty();
        assertThat(rows("SELECT catalog_name, table_name FROM system.dropped_tables WHERE schema_name = '#'"))
                .containsExactly(List.of("rest", "used"));

        run("CALL system.undrop_table('rest.#.used')", "CALL system.maintain_clones('#')");
        assertThat(ids("rest.#.used")).containsExactly(1, 2, 9);
        assertThat(ids("rest.#.t")).containsExactly(1, 2);
    }

    @Test
    void rightsAreThoseInTheRestCatalog()
    {
        String toDelta = sql("CALL system.shallow_clone('rest.#.t', '#.c')");
        String toIceberg = sql("CALL system.shallow_clone(source => 'rest.#.t', target => '#.c', format => 'iceberg')");
        for (String user : List.of("stranger", "filtered", "masked")) {
            lake.as(user).assertFails(toDelta, PERMISSION_DENIED, "Access Denied");
            lake.as(user).assertFails(toIceberg, PERMISSION_DENIED, "Access Denied");
        }
        Client reader = lake.as("reader");
        reader.assertFails(sql("CALL system.shallow_clone('rest.#.t', 'c')"), PERMISSION_DENIED, "create table");
        reader.assertFails(
                sql("CALL system.shallow_clone(source => 'rest.#.t', target => '#.c', pin_snapshot => true)"),
                PERMISSION_DENIED,
                "Access Denied");
        reader.run(toDelta);
        lake.as("stranger").assertFails(sql("CALL system.refresh_clone('#.c')"), PERMISSION_DENIED, "Access Denied");

        run("CALL system.shallow_clone('rest.#.t', 'theirs')");
        reader.assertFails(sql("CALL system.refresh_clone('rest.#.theirs')"), PERMISSION_DENIED, "drop table");
        assertThat(lake.as("stranger").column(sql("SELECT table_name FROM system.clones WHERE schema_name = '#'"))).containsExactly("c");
    }

    @Test
    void lostRepliesAreMadeUpFor()
    {
        proxy.injectAlways(Fault.DROP_REPLY, REGISTER.or(COMMIT));
        run("CALL system.shallow_clone(source => 'rest.#.t', target => 'c', pin_snapshot => true)",
                "INSERT INTO rest.#.t VALUES 3",
                "CALL system.refresh_clone('rest.#.c')");
        assertThat(ids("rest.#.c")).containsExactly(1, 2, 3);
        assertThat(tags()).hasSize(1);

        // The server takes the commit, and is away before anyone can ask
        AtomicBoolean down = new AtomicBoolean();
        proxy.inject(request -> down.getAndSet(down.get() || REGISTER.test(request))
                ? Fault.DROP_REQUEST
                : REGISTER.test(request) ? Fault.DROP_REPLY : Fault.NONE);
        String deep = sql("CALL system.deep_clone('rest.#.t', 'deep')");
        lake.assertFails(deep, DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN, "No file has been deleted");
        lake.assertFails(deep, DELTA_CLONE_REST_CATALOG_ERROR, "REST catalog rest");
        lake.assertFails(sql("CALL system.maintain_clones('#')"), DELTA_CLONE_INCOMPLETE, "REST catalog rest");
        assertThat(lake.column(sql("SELECT status FROM system.clones WHERE schema_name = '#'"))).containsOnly("unknown");
        proxy.reset();
        run(deep, "CALL system.maintain_clones('#')");
        assertThat(ids("rest.#.deep")).containsExactly(1, 2, 3);
    }

    @Test
    @Tag("slow")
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
    @Tag("slow")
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
    @Tag("slow")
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
    @Tag("slow")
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
    @Tag("slow")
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
    @Tag("slow")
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

    @Test
    void badInput()
    {
        gateway.revokeTokens();
        lake.assertFails(sql("CALL system.deep_clone('rest.#.absent', '#.c')"), TABLE_NOT_FOUND, sql("rest.#.absent"));
        lake.assertFails(sql("CALL system.deep_clone('rest.#.t', 'rest.absent.c')"), SCHEMA_NOT_FOUND, "catalog rest");
        lake.assertFails(sql("CALL system.deep_clone('rest.#.t', 't')"), TABLE_ALREADY_EXISTS, "already exists");
        lake.assertFails(sql("CALL system.refresh_clone('rest.#.absent')"), TABLE_NOT_FOUND, "does not exist");
        lake.assertFails(sql("CALL system.deep_clone('other.#.t', '#.c')"), DELTA_CLONE_INVALID_ARGUMENT, "delta.clone.iceberg-catalogs");
        lake.assertFails(
                sql("CALL system.deep_clone(source => 'rest.#.t', target => 'c', format => 'delta')"),
                DELTA_CLONE_INVALID_ARGUMENT,
                "Argument format");
        lake.assertFails(sql("CALL system.deep_clone('rest.#.t', 'rest.#.t@b')"), DELTA_CLONE_INVALID_ARGUMENT, "without @");
        lake.assertFails(sql("CALL system.clone_schema('#', 'rest.#')"), DELTA_CLONE_UNSUPPORTED_FEATURE, "one table at a time");
        host(Map.of("iceberg.rest-catalog.oauth2.credential", "trino:wrong"))
                .assertFails(sql("CALL system.deep_clone('rest.#.t', 'c')"), DELTA_CLONE_REST_CATALOG_DENIED, "Wrong secret");

        Map.of("iceberg.catalog.type", "glue", "iceberg.rest-catalog.security", "SIGV4", "iceberg.rest-catalog.session", "USER")
                .forEach((key, value) -> assertThat(Throwables.getStackTraceAsString(catchThrowable(() -> host(Map.of(key, value)))))
                        .contains("which delta.clone.iceberg-catalogs gives for rest", key)
                        .doesNotContain("open-sesame"));
    }

    private String sql(String text)
    {
        return text.replace("#", schema);
    }

    private void run(String... statements)
    {
        List.of(statements).forEach(this::rows);
    }

    private List<List<Object>> rows(String query)
    {
        return lake.rows(sql(query));
    }

    private List<Object> ids(String table)
    {
        return lake.ids(sql(table));
    }

    private Object status(String clone)
    {
        return lake.status(schema + "." + clone);
    }

    private List<Object> tags()
    {
        return lake.column(sql("SELECT snapshot_id FROM rest.#.\"t$refs\" WHERE type = 'TAG'"));
    }

    private Path folder(String table)
    {
        return Path.of(StoragePath.parse(lake.location(sql("rest.#." + table))).path());
    }
}
