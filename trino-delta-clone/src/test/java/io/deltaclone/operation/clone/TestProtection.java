package io.deltaclone.operation.clone;

import com.google.common.hash.HashCode;
import io.trino.Session;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;

import static com.google.common.collect.Iterables.getOnlyElement;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.write.ForeignCommits.actions;
import static io.deltaclone.write.ForeignCommits.contents;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestProtection
        extends CloneTest
{
    private static final String VECTORS = "deletion_vectors_enabled = true";

    @Test
    void vacuumKeepsWhatClonesNeedThroughChainsAndRenames()
            throws IOException
    {
        createSource("src", VECTORS);
        run("DELETE FROM src WHERE id = 1", shallow("src", "dev"), shallow("dev", "dev2"), "DROP TABLE dev", "ALTER TABLE dev2 RENAME TO renamed", "ALTER TABLE src RENAME TO prod");
        run("INSERT INTO prod VALUES (5, 'x')", "TRUNCATE TABLE prod");
        assertThatThrownBy(() -> vacuum("prod", "fail")).hasMessageContaining("nothing was deleted");
        assertThat(dataFiles(folder("prod"))).hasSize(4);

        vacuum("prod");
        assertThat(dataFiles(folder("prod"))).hasSize(3);
        assertThat(ids("renamed")).containsExactly(2, 3, 4);
        assertThat(rows("SELECT catalog_name, table_name, kind FROM \"prod$clones\"")).containsExactly(row("lake", "renamed", "shallow"));

        // Time travel in the clone needs the files of its tombstones
        run("TRUNCATE TABLE renamed");
        vacuum("prod");
        assertThat(column("SELECT id FROM renamed FOR VERSION AS OF 0")).hasSize(3);
        run("DROP TABLE renamed");
        vacuum("prod");
        assertThat(dataFiles(folder("prod"))).isEmpty();
    }

    @Test
    void erasureBreaksClonesOnlyWhenTold()
    {
        createSource("src");
        run(shallow("src", "dev"), deep("dev", "copy"), shallow("copy", "far"), "DELETE FROM src WHERE p = '5%'");
        assertThat(column("SELECT table_name FROM \"src$clones\"")).containsExactlyInAnyOrder("dev", "copy", "far");
        assertThat(cloneState("dev", "status")).isEqualTo("at_risk");

        vacuum("src", "break");
        assertThat(cloneState("dev", "status")).isEqualTo("broken");
        assertFails("SELECT * FROM dev", DELTA_CLONE_FILE_MISSING, "lake.%s.src".formatted(schema), "refresh_clone");
        run(maintain(), refresh("dev"));
        assertThat(ids("dev")).containsExactly(1, 2);
        assertThat(cloneState("dev", "status")).isEqualTo("healthy");
    }

    @Test
    void dropKeepsJustTheNeededFilesUntilTheLastCloneHasGone()
            throws IOException
    {
        createSource("src");
        run(shallow("src", "dev"), shallow("src", "dev2"), "INSERT INTO src VALUES (5, 'x')");
        Path source = folder("src");
        run("DROP TABLE src", maintain(), "DROP TABLE dev", maintain());
        assertThat(files(source)).hasSize(2);
        assertThat(ids("dev2")).containsExactly(1, 2, 3, 4);
        assertThat(rows("SELECT status, versions_behind, safe_until FROM system.clones WHERE schema_name = '%s'".formatted(schema))).containsExactly(row("healthy", null, null));

        Path stranger = Files.writeString(source.resolve("not-recorded.parquet"), "x");
        run("DROP TABLE dev2", maintain());
        assertThat(files(source)).containsExactly(stranger);
    }

    @Test
    void dropDeletesNothingBehindALinkedFolder()
            throws IOException
    {
        createSource("src");
        Path link = folder("src");
        Path moved = Files.move(link, Files.createDirectories(path(lake.newLocation())).resolve("moved"));
        Files.createSymbolicLink(link, moved);
        Map<Path, HashCode> before = contents(moved);
        run("DROP TABLE src");
        assertThat(link).doesNotExist();
        assertThat(contents(moved)).isEqualTo(before);
    }

    @Test
    void dropSchemaCascadeSparesClonesElsewhere()
            throws IOException
    {
        Session other = lake.newSchema();
        String otherSchema = other.getSchema().orElseThrow();
        lake.execute(other, "CREATE TABLE src AS SELECT 1 id");
        Path source = lake.tableFolder(other, "src");
        run("CALL system.shallow_clone('%s.src', '%s.dev')".formatted(otherSchema, schema), "DROP SCHEMA %s CASCADE".formatted(otherSchema));
        assertThat(ids("dev")).containsExactly(1);
        run("ALTER TABLE dev EXECUTE detach", "CALL system.maintain_clones('%s')".formatted(otherSchema));
        assertThat(source).doesNotExist();
        assertThat(ids("dev")).containsExactly(1);
    }

    @Test
    void maintenanceRescuesFilesAtRisk()
            throws IOException
    {
        createSource("src", VECTORS);
        run("INSERT INTO src VALUES (5, 'x'), (6, 'x'), (7, 'x')", "DELETE FROM src WHERE id = 5", shallow("src", "dev", "read_only => true"), shallow("src", "soft", "link => 'symbolic'"));
        assertThat(rows("SELECT status, borrowed_files, own_bytes, files_at_risk, created_by FROM system.clones WHERE schema_name = '%s' AND table_name = 'dev'".formatted(schema)))
                .containsExactly(row("healthy", 3L, 0L, 0L, session.getUser()));

        run("DELETE FROM src WHERE p = '5%'", "DELETE FROM src WHERE id = 6");
        long removedAt = actions("src", "remove").get(1).path("deletionTimestamp").asLong();
        assertThat(cloneState("dev", "files_at_risk")).isEqualTo(2L);
        assertThat(((ZonedDateTime) cloneState("dev", "safe_until")).toInstant()).isEqualTo(Instant.ofEpochMilli(removedAt).plus(Duration.ofDays(7)));

        run(maintain());
        // One data file, and one vector whose data file the source still has
        assertThat(dataFiles(folder("dev"))).hasSize(2);
        vacuum("src", "break");
        for (String clone : List.of("dev", "soft")) {
            assertThat(cloneState(clone, "status")).isEqualTo("healthy");
            assertThat(ids(clone)).containsExactly(1, 2, 3, 4, 6, 7);
        }
    }

    @Test
    void detachChangesNoRowAndReleasesTheSource()
            throws IOException
    {
        createSource("src", VECTORS + ", change_data_feed_enabled = true");
        run("DELETE FROM src WHERE id = 1", shallow("src", "dev"), shallow("src", "soft", "link => 'symbolic'"), "DELETE FROM dev WHERE id = 3", "ALTER TABLE dev EXECUTE detach(scope => 'at_risk')");
        assertThat(version("dev")).isEqualTo(1);
        assertThat(rows("ALTER TABLE dev EXECUTE detach")).contains(row("copied_files_count", 2L));
        run("ALTER TABLE soft EXECUTE detach(scope => 'ALL')", "ALTER TABLE dev EXECUTE detach");
        assertThat(version("dev")).isEqualTo(2);
        assertThat(rows("SELECT * FROM TABLE(system.table_changes('%s', 'dev', 1))".formatted(schema))).isEmpty();
        assertFails("ALTER TABLE dev EXECUTE detach(scope => 'some')", DELTA_CLONE_INVALID_ARGUMENT, "'at_risk'");

        run("INSERT INTO src VALUES (5, 'x')", refresh("soft"));
        assertThat(column("SELECT table_name FROM \"src$clones\"")).containsExactlyInAnyOrder("dev", "soft");
        Path source = folder("src");
        run("DROP TABLE src");
        assertThat(source).doesNotExist();
        assertThat(ids("dev")).containsExactly(2, 4);
        assertThat(ids("soft")).containsExactly(2, 3, 4, 5);
        assertThat(cloneState("dev", "status")).isEqualTo("independent");
    }

    @Test
    void maintenanceDropsExpiredClones()
    {
        createSource("src");
        run(shallow("src", "past", "expires_after => '0s'"), shallow("past", "child"), deep("src", "future", "expires_after => '1d'"), shallow("src", "spared", "expires_after => '0s'"));
        Path expired = folder("past");
        run("ALTER TABLE spared SET PROPERTIES expires_at = DEFAULT", maintain());
        assertThat(column("SHOW TABLES")).containsExactlyInAnyOrder("src", "child", "future", "spared");
        assertThat(expired).doesNotExist();
        assertThat(ids("child")).hasSize(4);
    }

    @Test
    void anUnreadableCloneStaysProtected()
            throws IOException
    {
        createSource("src");
        run(shallow("src", "dev"), "TRUNCATE TABLE src");
        Path source = folder("src");
        Path damage = Files.writeString(folder("dev").resolve("_delta_log/00000000000000000001.json"), "{\"add\":");
        assertThat(cloneState("dev", "status")).isEqualTo("unknown");
        assertThatThrownBy(() -> vacuum("src")).hasMessageContainingAll("Nothing was deleted", damage.toString());
        run("DROP TABLE src");
        assertFails(maintain(), DELTA_CLONE_INCOMPLETE, damage.toString());

        Files.delete(damage);
        run(maintain());
        assertThat(ids("dev")).hasSize(4);
        assertThat(files(source)).hasSize(2);
    }

    @Test
    void peerRegistriesAreHonouredAndNeverWritten()
            throws IOException
    {
        String production = "prod_" + randomNameSuffix();
        String development = "dev_" + randomNameSuffix();
        String peer = lake.newLocation();
        lake.addCatalog(production, Map.of("delta.clone.registry-location", lake.newLocation(), "delta.clone.peer-registries", peer, "delta.vacuum.min-retention", "0s"));
        lake.addCatalog(development, Map.of("delta.clone.registry-location", peer));
        Session prod = lake.newSchema(production);
        Session dev = lake.newSchema(development);
        lake.execute(prod, "CREATE TABLE src AS SELECT 1 id");
        lake.execute(dev, "CALL system.shallow_clone('%s', '%s.dev')".formatted(lake.location(prod, "src"), dev.getSchema().orElseThrow()));
        Map<Path, HashCode> peerEntries = contents(path(peer));

        String vacuum = "CALL system.vacuum('%s', 'src', '0s')".formatted(prod.getSchema().orElseThrow());
        lake.execute(prod, "TRUNCATE TABLE src");
        lake.execute(prod, vacuum);
        assertThat(lake.value(dev, "SELECT id FROM dev")).isEqualTo(1);
        assertThat(lake.value(prod, "SELECT catalog_name FROM \"src$clones\"")).isEqualTo(development);
        assertThat(contents(path(peer))).isEqualTo(peerEntries);

        Path entry = getOnlyElement(files(path(peer).resolve("claims")));
        String intact = Files.readString(entry);
        for (String damaged : List.of(
                "",
                "{}",
                intact.substring(0, 60),
                intact.replace("\"borrower\"", "\"burrower\""),
                intact.replace("\"formatVersion\" : 2", "\"formatVersion\" : 3"))) {
            Files.writeString(entry, damaged);
            assertThatThrownBy(() -> lake.execute(prod, vacuum)).hasMessageContainingAll("Nothing was deleted", entry.getFileName().toString());
        }
        assertThat(lake.value(dev, "SELECT status FROM system.clones")).isEqualTo("unknown");

        // It could be the marker of a rename
        Path marker = Files.writeString(Files.createDirectories(path(peer).resolve("cleanups")).resolve("marker.json"), "{");
        for (String statement : List.of("DROP TABLE src", "ALTER TABLE src RENAME TO other")) {
            assertThatThrownBy(() -> lake.execute(prod, statement)).hasMessageContaining(marker.toString());
        }
        Files.delete(marker);
        lake.execute(prod, "DROP TABLE src");
        assertThat(lake.value(dev, "SELECT id FROM dev")).isEqualTo(1);
    }

    @Test
    void aCatalogThatHasBorrowedIsRememberedForThatTableAlone()
            throws IOException
    {
        String theirRegistry = lake.newLocation();
        String production = "prod_" + randomNameSuffix();
        String development = "dev_" + randomNameSuffix();
        Map<String, String> properties = Map.of("delta.clone.registry-location", lake.newLocation(), "hive.metastore.catalog.dir", lake.newLocation(), "delta.vacuum.min-retention", "0s");
        lake.addCatalog(production, properties);
        lake.addCatalog(development, Map.of("delta.clone.registry-location", theirRegistry, "delta.clone.accept-from", production));
        run("CREATE SCHEMA %s.s".formatted(production), "CREATE SCHEMA %s.s".formatted(development), "CREATE TABLE %s.s.t AS SELECT 1 id".formatted(production));
        run("CALL %s.system.shallow_clone('s.t', '%s.s.t')".formatted(production, development));

        // The same tables and registry, under a name that no catalog accepts clones from
        String renamed = production + "_renamed";
        lake.addCatalog(renamed, properties);
        run("TRUNCATE TABLE %s.s.t".formatted(renamed), "CALL %s.system.vacuum('s', 't', '0s')".formatted(renamed));
        assertThat(ids(development + ".s.t")).containsExactly(1);

        Files.writeString(Files.createDirectories(path(theirRegistry).resolve("cleanups")).resolve("damaged.json"), "{");
        Files.writeString(path(theirRegistry).resolve("clones/damaged.json"), "{");
        assertFails("CALL %s.system.vacuum('s', 't', '0s')".formatted(renamed), DELTA_CLONE_BAD_REGISTRY, "damaged.json");
        run("CALL %s.system.deep_clone('s.t', 's.backup')".formatted(production), "CALL %s.system.vacuum('s', 'backup', '0s')".formatted(renamed));
    }

    @Test
    void vacuumDeletesNothingWhileALiveFileIsMissing()
            throws IOException
    {
        run("CREATE TABLE t AS SELECT 1 id", "INSERT INTO t VALUES 2");
        String path = (String) value("SELECT \"$path\" FROM t WHERE id = 2");
        // As if a letter of the path in the log had changed
        Path real = Files.move(Path.of(URI.create(path)), folder("t").resolve("real.parquet"));

        assertTrinoExceptionThrownBy(() -> vacuum("t")).hasErrorCode(DELTA_CLONE_FILE_MISSING).hasMessageContaining("nothing was deleted");
        assertThat(real).exists();

        run("DELETE FROM t WHERE \"$path\" = '%s'".formatted(path));
        vacuum("t");
        assertThat(real).doesNotExist();
        assertThat(ids("t")).containsExactly(1);
    }

    @Test
    void anUnregisteredCloneStaysProtectedButADroppedOneDoesNot()
            throws IOException
    {
        createSource("src");
        String location = lake.newLocation();
        run(shallow("src", "dev", "location => '%s'".formatted(location)), "CALL system.unregister_table('%s', 'dev')".formatted(schema), "TRUNCATE TABLE src");
        vacuum("src");
        run("CALL system.register_table('%s', 'again', '%s')".formatted(schema, location));
        assertThat(ids("again")).hasSize(4);
        assertThat(cloneState("again", "status")).isEqualTo("at_risk");

        run("DROP TABLE again");
        vacuum("src");
        assertThat(dataFiles(folder("src"))).isEmpty();
        assertThat(rows("SELECT table_name, location FROM \"src$clones\"")).containsExactly(row(null, location));
    }
}
