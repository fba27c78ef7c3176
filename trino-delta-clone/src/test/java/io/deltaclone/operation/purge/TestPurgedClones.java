package io.deltaclone.operation.purge;

import io.deltaclone.testing.Sampled;
import io.trino.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BASE_EXPIRED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_GAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_MARKED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_READ_ONLY;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

final class TestPurgedClones
        extends PurgeTest
{
    @ParameterizedTest
    @ValueSource(strings = {"shallow_clone(", "shallow_clone(link => 'symbolic', ", "deep_clone("})
    @Sampled(oneIn = 3)
    void aMaskedCloneLeaksNothingAndNeverReachesItsSource(String cloning)
            throws IOException
    {
        createPeople("deletion_vectors_enabled = true, change_data_feed_enabled = true, row_key = ARRAY['id']");
        run(call(cloning + "source => '#.src', target => '#.dev')"),
                "UPDATE dev SET name = 'masked' WHERE id = 2",
                "INSERT INTO src VALUES (4, 'dee')",
                // From now on the clone's base is a version of the source
                call("refresh_clone(clone => '#.dev', merge => true)"));
        assertThat(column("SELECT name FROM \"dev$diff\"")).contains(SECRET);
        List<Path> sourceFiles = files(folder("src"));

        purge("dev");
        assertThat(leaks("dev")).isEmpty();
        assertThat(value("SELECT status FROM system.clones WHERE schema_name = '%s'".formatted(schema))).isEqualTo("independent");
        assertFails("SELECT * FROM dev FOR VERSION AS OF 0", DELTA_CLONE_VERSION_NOT_FOUND);
        assertFails("SELECT * FROM \"dev$diff\"", DELTA_CLONE_BASE_EXPIRED, "purge");
        assertFails("SELECT * FROM \"dev$changes\"", DELTA_CLONE_BASE_EXPIRED);
        assertFails("SELECT * FROM \"dev$conflicts\"", DELTA_CLONE_BASE_EXPIRED);
        run(call("shallow_clone('#.dev', 'child')"));
        for (String refused : List.of(
                "refresh_clone('#.dev')",
                "refresh_clone(clone => '#.dev', discard_changes => true)",
                "refresh_clone(clone => '#.dev', merge => true)",
                "publish_clone(clone => '#.dev', merge => true)",
                "deep_clone(source => '#.dev', target => '#.src', mode => 'replace')",
                "deep_clone(source => '#.dev', target => '#.src', mode => 'refresh')",
                "deep_clone(source => '#.child', target => '#.src', mode => 'replace')")) {
            assertFails(call(refused), DELTA_CLONE_MARKED);
        }
        assertThat(files(folder("src"))).isEqualTo(sourceFiles);

        // It is a source like any other
        run("INSERT INTO child VALUES (5, 'eve')", call("publish_clone('#.child')"), call("refresh_clone('#.child')"));
        assertThat(column("SELECT name FROM dev ORDER BY id")).containsExactly("ann", "masked", "cy", "dee", "eve");

        run("DROP TABLE src");
        createPeople("");
        assertFails(call("deep_clone(source => '#.dev', target => '#.src', mode => 'replace')"), DELTA_CLONE_MARKED);
        assertFails(call("deep_clone(source => '#.src', target => '#.dev', mode => 'refresh', follow => 'name')"), DELTA_CLONE_MARKED);
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "PURGE",
            "PURGE; CREATE OR REPLACE TABLE @ AS SELECT 7 id",
            "PURGE; DROP TABLE @; CREATE TABLE @ AS SELECT 7 id",
            "CREATE OR REPLACE TABLE @ AS SELECT 7 id; PURGE",
            "DROP TABLE @; CREATE TABLE @ AS SELECT 7 id; PURGE",
    })
    @Sampled(oneIn = 3)
    void aNameInAClonedSchemaStaysMarked(String steps)
    {
        createPeople("");
        String table = "#_dev.src".replace("#", schema);
        run(call("clone_schema('#', '#_dev')"), "UPDATE %s SET name = 'masked'".formatted(table));
        run(steps.replace("PURGE", "ALTER TABLE @ EXECUTE purge").replace("@", table).split("; "));

        assertThat((String) value("SELECT reason FROM TABLE(system.diff_schema('%s_dev'))".formatted(schema))).contains("purged clone");
        assertFails(call("publish_schema('#_dev')"), DELTA_CLONE_PUBLISH_CONFLICT);
        assertFails(call("clone_schema(source => '#_dev', target => '#', mode => 'replace')"), DELTA_CLONE_MARKED);
        assertFails(call("clone_schema(source => '#', target => '#_dev', mode => 'refresh', discard_changes => true)"), DELTA_CLONE_MARKED);
        assertThat(column("SELECT name FROM src")).contains(SECRET);

        run("DROP SCHEMA %s_dev CASCADE".formatted(schema),
                call("clone_schema('#', '#_dev')"),
                "DELETE FROM %s WHERE id = 3".formatted(table),
                call("publish_schema('#_dev')"));
        assertThat(ids("src")).containsExactly(1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {
            "CALL system.shallow_clone('#.src', 'dev')",
            "CREATE BRANCH b IN TABLE src",
            "CALL system.shallow_clone('#.src', 'dev'); DROP TABLE dev",
    })
    void whateverBorrowsStopsIt(String borrowing)
            throws IOException
    {
        createPeople("deletion_vectors_enabled = true");
        Session keeping = Session.builder(session).setCatalogSessionProperty("lake", "drop_retention", "1d").build();
        List.of(borrowing.replace("#", schema).split("; ")).forEach(statement -> lake.execute(keeping, statement));
        run("DELETE FROM src WHERE id = 2");
        List<Path> before = files(folder("src"));
        assertFails("ALTER TABLE src EXECUTE purge", DELTA_CLONE_FILES_IN_USE, "Nothing was deleted");
        assertThat(files(folder("src"))).isEqualTo(before);
        assertThat(purge("src", "keep")).containsEntry("kept_for_clones_files_count", 1L).containsEntry("clones_with_old_rows_count", 1L);
    }

    @Test
    void keptFilesServeTheCloneUntilTheyAreBroken()
            throws IOException
    {
        createPeople("");
        run(call("shallow_clone('#.src', 'dev')"), "DELETE FROM src WHERE id = 2");
        assertThat(purge("src", "keep")).containsEntry("old_rows_in lake.%s.dev".formatted(schema), 1L);
        assertThat(leaks("src")).singleElement().asString().startsWith("part-");
        assertThat(ids("dev")).containsExactly(1, 2, 3);

        assertThat(purge("src", " Break ")).containsEntry("kept_for_clones_files_count", 0L);
        assertThat(leaks("src")).isEmpty();
        assertFails("SELECT * FROM dev", DELTA_CLONE_FILE_MISSING);
    }

    @Test
    void aReplicaGoesOnFollowingAndABackupStaysReadOnly()
            throws IOException
    {
        createPeople("deletion_vectors_enabled = true");
        run(call("deep_clone('#.src', 'replica')"),
                "DELETE FROM src WHERE id = 2",
                call("shallow_clone(source => '#.src', target => 'backup', read_only => true)"));
        purge("backup");
        assertFails("DELETE FROM backup", DELTA_CLONE_READ_ONLY);
        String replica = "old_rows_in lake.%s.replica".formatted(schema);
        assertThat(purge("src")).containsKey(replica);

        run(call("refresh_clone('#.replica')"));
        assertThat(leaks("replica")).isNotEmpty();
        purge("replica");
        assertThat(purge("src")).doesNotContainKey(replica);
        assertThat(rows("SELECT * FROM \"replica$diff\"")).isEmpty();

        run("INSERT INTO src VALUES (4, 'dee')", call("refresh_clone('#.replica')"));
        assertThat(ids("replica")).containsExactly(1, 3, 4);
        assertThat(ids("backup")).containsExactly(1, 3);
        for (String table : List.of("src", "replica", "backup")) {
            assertThat(leaks(table)).as(table).isEmpty();
        }
        assertFails(call("publish_clone('#.replica')"), DELTA_CLONE_MARKED);
    }

    @Test
    void aReadOnlyReplicaWithHistoryGetsPastItsSourcesPurge()
            throws IOException
    {
        createPeople("deletion_vectors_enabled = true, change_data_feed_enabled = true");
        String refresh = call("deep_clone(source => '#.src', target => 'dr', mode => 'refresh', history => true, read_only => true)");
        run(refresh, "INSERT INTO src VALUES (4, 'dee')", "DELETE FROM src WHERE id = 2");
        purge("src");
        assertFails(refresh, DELTA_CLONE_HISTORY_GAP);

        purge("dr");
        assertThat(column("SELECT version FROM \"dr$history\"")).containsExactly(version("src"));
        run(refresh);
        purge("dr");
        assertThat(leaks("dr")).isEmpty();
        assertFails("DELETE FROM dr", DELTA_CLONE_READ_ONLY);

        for (int id = 5; id <= 8; id++) {
            run("INSERT INTO src VALUES (%s, 'eve')".formatted(id));
        }
        run(refresh);
        assertThat(version("dr")).isEqualTo(version("src"));
        assertThat(ids("dr FOR VERSION AS OF " + (version("src") - 1))).containsExactly(1, 3, 4, 5, 6, 7);
    }

    @Test
    void aLiveCopyKeepsItsChecksum()
            throws IOException
    {
        createPeople("");
        run(call("deep_clone('#.src', 'replica')"));
        String copy = path((String) value("SELECT DISTINCT \"$path\" FROM replica")).getFileName().toString();
        Path checksum = Files.writeString(folder("replica").resolve("_" + copy + ".crc32c"), "00000000 00000000\n");
        purge("replica");
        assertThat(checksum).exists();
        run("DELETE FROM replica");
        purge("replica");
        assertThat(checksum).doesNotExist();
    }

    @Test
    void aFilterStaysOnlyWhileItIsNeeded()
            throws IOException
    {
        createPeople("partitioned_by = ARRAY['name']");
        run("ALTER TABLE src EXECUTE shallow_clone(target => 'dev') WHERE name IN ('ann', '%s')".formatted(SECRET));
        purge("dev");
        run(call("refresh_clone('#.dev')"));
        assertThat(ids("dev")).containsExactly(1, 2);

        run("UPDATE dev SET name = 'masked'");
        purge("dev");
        assertThat(leaks("dev")).isEmpty();
        assertFails(call("refresh_clone(clone => '#.dev', discard_changes => true)"), DELTA_CLONE_MARKED);
        assertFails(call("publish_clone('#.dev')"), DELTA_CLONE_MARKED);
    }

    @Test
    void aPrimaryThatWasRebuiltFromItsReplicaIsStillFollowed()
    {
        createPeople("");
        String refresh = call("deep_clone(source => '#.src', target => 'dr', mode => 'refresh', history => true, read_only => true)");
        String failBack = call("deep_clone(source => '#.dr', target => 'src', mode => 'refresh', history => true)");
        run(refresh,
                "ALTER TABLE dr EXECUTE purge",
                "DROP TABLE src",
                failBack,
                failBack,
                "INSERT INTO src VALUES (4, 'dee')",
                refresh,
                "DELETE FROM src WHERE id = 2");
        purge("src");
        purge("dr");
        run(refresh);
        assertThat(ids("dr")).containsExactly(1, 3, 4);
    }

    @Test
    void aPurgedOriginalIsNotMarkedEvenAfterAFailBack()
    {
        createPeople("");
        purge("src");
        run(call("deep_clone('#.src', 'replica')"),
                "INSERT INTO replica VALUES (4, 'dee')",
                call("deep_clone(source => '#.replica', target => '#.src', mode => 'refresh')"),
                call("deep_clone(source => '#.src', target => '#.replica', mode => 'replace')"),
                "DELETE FROM src WHERE id = 2");
        purge("src");
        run(call("deep_clone(source => '#.src', target => '#.replica', mode => 'replace')"));
        assertThat(ids("replica")).containsExactly(1, 3, 4);
    }
}
