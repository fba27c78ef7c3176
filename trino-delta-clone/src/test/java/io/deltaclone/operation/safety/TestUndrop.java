package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_RECOVERABLE;
import static io.deltaclone.testing.Crash.after;
import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Folders.files;
import static io.deltaclone.testing.Statements.DEEP;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.PINNED;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.cloneSchema;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.expireSnapshots;
import static io.deltaclone.testing.Statements.publish;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.undrop;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static org.assertj.core.api.Assertions.assertThat;

final class TestUndrop
        extends SafetyTest
{
    private Client careful;

    @BeforeEach
    void createTable()
    {
        careful = home.with("drop_retention", "2d");
        home.create("t", 1);
    }

    @Test
    void byDefaultADropIsFinal()
    {
        Path folder = home.folder("t");
        home.run("DROP TABLE t");

        assertThat(folder).doesNotExist();
        assertThat(home.rows("TABLE system.dropped_tables")).isEmpty();
        home.assertFails(undrop("t"), DELTA_CLONE_NOT_RECOVERABLE, "main.t", "drop");
    }

    @Test
    void aTableComesBackWithItsHistory()
    {
        home.run("UPDATE t SET id = 2", "COMMENT ON TABLE t IS 'mine'");
        Object definition = home.value("SHOW CREATE TABLE t");
        String location = home.location("t");
        Path folder = home.folder("t");
        careful.as("dropper").run("DROP TABLE t");
        home.run(MAINTAIN);

        assertThat(home.column("DESCRIBE system.dropped_tables"))
                .containsExactly(
                        "schema_name",
                        "table_name",
                        "location",
                        "operation",
                        "dropped_by",
                        "dropped_at",
                        "recoverable_until",
                        "catalog_name");
        assertThat(home.rows("SELECT schema_name, table_name, location, operation, dropped_by FROM system.dropped_tables"))
                .containsExactly(row("main", "t", location, "drop", "dropper"));
        assertThat(home.value("SELECT date_diff('hour', dropped_at, recoverable_until) FROM system.dropped_tables")).isEqualTo(48L);

        home.as("dropper").run(undrop(" Main.\"T\" "));
        assertThat(home.value("SHOW CREATE TABLE t")).isEqualTo(definition);
        assertThat(home.ids("t")).containsExactly(2);
        assertThat(home.ids("t FOR VERSION AS OF 0")).containsExactly(1);
        assertThat(home.rows("TABLE system.dropped_tables")).isEmpty();

        // It is a managed table again
        home.run("DROP TABLE t");
        assertThat(folder).doesNotExist();
    }

    @Test
    void theCatalogSetsTheDefault()
    {
        Client cautious = catalog("cautious", "home", registry("home"), Map.of("delta.clone.drop-retention", "7d"));
        cautious.create("scratch", 2);
        cautious.run("DROP TABLE t");
        cautious.with("drop_retention", "0s").run("DROP TABLE scratch");

        assertThat(cautious.rows("SELECT table_name, date_diff('day', dropped_at, recoverable_until) FROM system.dropped_tables"))
                .containsExactly(row("t", 7L));
    }

    @Test
    void theLatestOfANameComesBackFirstAndNeverOverATable()
    {
        careful.run("DROP TABLE t", "CREATE TABLE t AS SELECT 2 id", "DROP TABLE t");
        careful.run("CREATE TABLE t AS SELECT 3 id", "CREATE SCHEMA other");
        home.assertFails(undrop("t"), TABLE_ALREADY_EXISTS, "main.t");
        home.assertFails(undrop("t", "nowhere.t"), SCHEMA_NOT_FOUND, "nowhere");
        for (String name : List.of("n".repeat(129), "system.t", "a.b.c.d")) {
            home.assertFails(undrop("t", name), DELTA_CLONE_INVALID_ARGUMENT, "new_name");
        }

        home.run(undrop("t", "second"), undrop("t", "other.first"));
        assertThat(List.of(home.ids("other.first"), home.ids("second"), home.ids("t"))).containsExactly(row(1), row(2), row(3));
        home.assertFails(undrop("t", "third"), DELTA_CLONE_NOT_RECOVERABLE, "main.t");
    }

    @Test
    void onlyTheDropperOrAnAdministratorBringsItBack()
    {
        careful.as("dropper").run("DROP TABLE t");
        home.as("colleague").assertFails(undrop("t"), PERMISSION_DENIED, "delta.clone.administrators");

        home.as(ADMINISTRATOR).run(undrop("t"));
        assertThat(home.ids("t")).containsExactly(1);
    }

    @Test
    void upkeepEndsItOnceTheTimeIsUp()
            throws IOException
    {
        Client hasty = home.with("drop_retention", "1ms");
        Path folder = home.folder("t");
        hasty.run(shallow("t", "c"), "INSERT INTO t VALUES 2", "DROP TABLE t", undrop("t"), MAINTAIN);
        assertThat(home.ids("t")).containsExactly(1, 2);

        hasty.run("DROP TABLE t", MAINTAIN);
        assertThat(files(folder)).hasSize(1);
        assertThat(home.rows("SELECT table_name, recoverable_until FROM system.dropped_tables")).containsExactly(row("t", null));
        home.assertFails(undrop("t"), DELTA_CLONE_NOT_RECOVERABLE, "main.t");
        assertThat(home.ids("c")).containsExactly(1);

        // The first pass ends the clone, and with it the claim that holds the last file
        hasty.run("DROP TABLE c", MAINTAIN, MAINTAIN);
        assertThat(folder).doesNotExist();
        assertThat(home.rows("TABLE system.dropped_tables")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDroppedCloneKeepsItsClaims(boolean external)
            throws IOException
    {
        careful.run(external ? shallow("t", "c", at(newFolder())) : shallow("t", "c"), "INSERT INTO c VALUES 2", "DROP TABLE c", MAINTAIN);
        Path source = home.folder("t");
        home.emptyAndVacuum("t");
        home.run("DROP TABLE t", MAINTAIN, undrop("c", "back"), MAINTAIN);
        assertThat(home.ids("back")).containsExactly(1, 2);
        assertThat(home.status("back")).isEqualTo("healthy");

        Path clone = home.folder("back");
        home.run("DROP TABLE back", MAINTAIN);
        assertThat(source).doesNotExist();
        assertThat(dataFiles(clone)).hasSize(external ? 1 : 0);
    }

    @Test
    void aDroppedCloneKeepsItsPin()
    {
        iceberg().create("ice", 1);
        careful.run(shallow("ice", "c", PINNED), "DROP TABLE c", MAINTAIN);
        iceberg().run("DELETE FROM ice", "INSERT INTO ice VALUES 2", expireSnapshots("ice"));

        home.run(undrop("c"));
        assertThat(home.ids("c")).containsExactly(1);
        assertThat(home.status("c")).isEqualTo("healthy");
    }

    @Test
    void aSourceComesBackToItsClones()
    {
        careful.run(shallow("t", "c"), "DROP TABLE t", undrop("t"), "INSERT INTO c VALUES 2", publish("c"));
        assertThat(home.ids("t")).containsExactly(1, 2);
    }

    @Test
    void anExternalTablesFilesOutlastTheRetention()
            throws IOException
    {
        Path folder = newFolder();
        home.with("drop_retention", "1ms").run(deep("t", "outside", at(folder)), "DROP TABLE outside", MAINTAIN);
        assertThat(home.rows("TABLE system.dropped_tables")).isEmpty();

        home.run(register("again", folder));
        assertThat(home.ids("again")).containsExactly(1);
    }

    @Test
    void aDroppedSchemasTablesComeBack()
    {
        careful.run(cloneSchema("main", "dev", DEEP), "DROP SCHEMA dev CASCADE", MAINTAIN);
        home.assertFails(undrop("dev.t"), SCHEMA_NOT_FOUND, "dev");

        home.run("CREATE SCHEMA dev", undrop("dev.t"));
        assertThat(home.ids("dev.t")).containsExactly(1);
    }

    @Test
    void aDroppedTableThatIsRegisteredAgainIsLeftAlone()
    {
        String location = home.location("t");
        home.with("drop_retention", "1ms").run("DROP TABLE t", register("again", location), MAINTAIN);

        assertThat(home.ids("again")).containsExactly(1);
        home.assertFails(undrop("t"), DELTA_CLONE_NOT_RECOVERABLE, "main.t");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKilledUndropLosesNothing(boolean named)
    {
        home.with("drop_retention", named ? "1ms" : "1d").run("DROP TABLE t");
        crash(home, undrop("t", "back"), named ? after("createTable", "back") : before("createTable", "back"));

        home.run(MAINTAIN);
        if (!named) {
            home.run(undrop("t", "back"));
        }
        assertThat(home.ids("back")).containsExactly(1);
    }
}
