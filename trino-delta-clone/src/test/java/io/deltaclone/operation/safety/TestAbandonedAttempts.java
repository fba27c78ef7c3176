package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILES_IN_USE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Crash.beforeCommit;
import static io.deltaclone.testing.Folders.files;
import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.PINNED;
import static io.deltaclone.testing.Statements.at;
import static io.deltaclone.testing.Statements.cloneSchema;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.undrop;
import static io.deltaclone.testing.Statements.vacuum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

/**
 * A clone that never came to be must not hold its source's files, or leave its own, unseen.
 */
final class TestAbandonedAttempts
        extends SafetyTest
{
    private static final String TOO_LONG = "n".repeat(129);

    private Path source;

    @BeforeEach
    void createSource()
    {
        home.create("src", 1);
        source = home.folder("src");
    }

    @Test
    void aNameThatIsTooLongIsRefusedFirst()
            throws IOException
    {
        iceberg().create("ice", 1);
        List<Path> before = files(metastore("home"));
        for (String statement : List.of(
                shallow("src", TOO_LONG),
                deep("src", TOO_LONG, at(newFolder())),
                shallow("ice", TOO_LONG, AS_ICEBERG, PINNED),
                cloneSchema("main", TOO_LONG))) {
            home.assertFails(statement, DELTA_CLONE_INVALID_ARGUMENT, "128");
        }
        assertThat(files(metastore("home"))).isEqualTo(before);
        assertNothingIsHeld();
    }

    @Test
    void theLongestNameWorks()
    {
        home.run(shallow("src", TOO_LONG.substring(1)));
        assertThat(home.ids(TOO_LONG.substring(1))).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"system", "information_schema", "SYSTEM", "\"Information_Schema\"", "home.system", "stage.system"})
    void trinosOwnSchemasAreRefusedFirst(String schema)
            throws IOException
    {
        stage();
        List<Path> before = files(metastore("home").getParent());
        home.assertFails(cloneSchema("main", schema), DELTA_CLONE_INVALID_ARGUMENT, "reserved");
        assertThatThrownBy(() -> home.run(shallow("src", schema + ".t"))).hasMessageFindingMatch("system|information_schema");

        assertThat(files(metastore("home").getParent())).isEqualTo(before);
        assertNothingIsHeld();
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false"})
    void upkeepRemovesWhatAKilledSchemaCloneLeft(boolean deep, boolean committed)
            throws IOException
    {
        crash(home, cloneSchema("main", "dev", "deep => " + deep), committed ? before("createTable", "src") : beforeCommit("/dev/src-"));
        assertThat(home.status("dev.src")).isEqualTo("abandoned");
        assertThat(home.state("dev.src", "reason")).asString().contains("maintain_clones");

        home.run(MAINTAIN);
        assertThat(files(metastore("home").resolve("dev"))).isEmpty();
        assertNothingIsHeld();
    }

    @Test
    void upkeepRemovesAKilledIcebergCloneAndItsPin()
            throws IOException
    {
        iceberg().create("ice", 1);
        home.run("CREATE SCHEMA dev");
        crash(home, shallow("ice", "dev.c", AS_ICEBERG, PINNED), before("createTable", "dev"));
        assertThat(home.status("dev.c")).isEqualTo("abandoned");

        home.run(MAINTAIN);
        assertThat(files(metastore("home").resolve("dev"))).isEmpty();
        assertThat(iceberg().column("SELECT name FROM \"ice$refs\"")).containsExactly("main");
        assertNothingIsHeld();
    }

    @Test
    void aCommittedCopyThatNeverGotItsNameCanBeRecovered()
    {
        crash(home, deep("src", "c"), before("createTable", "c"));
        home.run("DROP TABLE src", MAINTAIN, MAINTAIN);
        assertThat(recoverableForADay()).containsExactly(entry("c", "abandon"));

        home.run(undrop("c"));
        assertThat(home.ids("c")).containsExactly(1);
    }

    @Test
    void aRerunAfterUpkeepStartsAfresh()
            throws IOException
    {
        String statement = deep("src", "c", at(newFolder()));
        crash(home, statement, beforeCommit("/external/"));
        home.run(MAINTAIN, "INSERT INTO src VALUES 2", statement);

        assertThat(home.ids("c")).containsExactly(1, 2);
        assertThat(home.status("c")).isEqualTo("independent");
    }

    @Test
    void upkeepLeavesAnAttemptThatIsStillRunning()
    {
        AtomicBoolean maintained = new AtomicBoolean();
        SPY.listen(event -> {
            if (beforeCommit("/c-").test(event) && !maintained.getAndSet(true)) {
                home.run(MAINTAIN);
            }
        });
        home.run(deep("src", "c"));

        assertThat(maintained).isTrue();
        assertThat(home.ids("c")).containsExactly(1);
    }

    @Test
    void aVacuumIsToldToWaitForAJobThatClonesAnIcebergClone()
    {
        Client lake = lendingToIceberg();
        lake.create("src", 1);
        lake.run(shallow("src", "ice", AS_ICEBERG), "TRUNCATE TABLE src");
        AtomicBoolean vacuumed = new AtomicBoolean();
        SPY.listen(event -> {
            if (beforeCommit("/c-").test(event) && !vacuumed.getAndSet(true)) {
                lake.assertFails(vacuum("src"), DELTA_CLONE_FILES_IN_USE, "Nothing was deleted", "once that job has ended");
            }
        });
        lake.run(deep("ice", "c"), vacuum("src"));

        assertThat(vacuumed).isTrue();
        assertThat(lake.ids("c")).containsExactly(1);
    }

    @Test
    void upkeepLeavesAnAttemptThatAnotherEngineHasTakenUp()
            throws IOException
    {
        Path folder = newFolder();
        crash(home, shallow("src", "c", at(folder)), before("createTable", "c"));
        Client far = far();
        far.run(register("adopted", folder), "INSERT INTO adopted VALUES 2");

        home.run(MAINTAIN, "DROP TABLE src", MAINTAIN);
        assertThat(far.ids("adopted")).containsExactly(1, 2);
    }

    private void assertNothingIsHeld()
            throws IOException
    {
        assertThat(home.rows("TABLE system.clones")).isEmpty();
        assertThat(claims()).isEmpty();
        home.run("DROP TABLE src");
        assertThat(source).doesNotExist();
    }
}
