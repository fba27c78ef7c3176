package io.deltaclone.interop;

import com.google.common.base.Throwables;
import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REST_CATALOG_DENIED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REST_CATALOG_ERROR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

final class TestIcebergRest
        extends IcebergRestTest
{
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
    void aCloneFollowsABranchAndTakesInItsSchemaAlone()
    {
        long first = currentSnapshot();
        run("INSERT INTO rest.#.t VALUES 3");
        long second = currentSnapshot();
        changeRefs(refs -> refs.createBranch("Audit", first));
        run("CALL system.shallow_clone('rest.#.t@audit', 'c')",
                "INSERT INTO rest.#.c VALUES 9",
                "ALTER TABLE rest.#.t ADD COLUMN note varchar",
                "INSERT INTO rest.#.t VALUES (4, 'main')");
        changeRefs(refs -> refs.replaceBranch("Audit", second));

        run("CALL system.refresh_clone(clone => 'rest.#.c', schema_only => true)");
        assertThat(lake.column(sql("SELECT id FROM rest.#.c WHERE note IS NULL"))).containsExactlyInAnyOrder(1, 2, 9);
        run("CALL system.refresh_clone(clone => 'rest.#.c', discard_changes => true)");
        assertThat(ids("rest.#.c")).containsExactly(1, 2, 3);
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
        assertThat(tags()).containsExactly(currentSnapshot());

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
    void aPlanOfAVacuumNamesOnlyTheClonesThatTheRestCatalogShows()
    {
        lake.create(sql("#.d"), 1);
        run("CALL system.shallow_clone('#.d', 'rest.#.c')", "TRUNCATE TABLE #.d");
        String plan = sql("SELECT needed_by FROM TABLE(system.vacuum_plan('#.d', '0s'))");

        assertThat(lake.as("reader").value(plan)).isEqualTo(sql("rest.#.c"));
        assertThat(lake.as("stranger").value(plan)).isEqualTo("another clone");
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
}
