package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.StorageSpy.Event;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

import static io.deltaclone.testing.Crash.after;
import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Folders.files;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.undrop;
import static io.deltaclone.testing.Statements.unregister;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

final class TestInterruptedDrops
        extends SafetyTest
{
    private static final Predicate<Event> ENTRY_IS_ABOUT_TO_GO = before("dropTable", "src");
    private static final Predicate<Event> ENTRY_HAS_GONE = after("dropTable", "src");

    private Path folder;

    @BeforeEach
    void createSource()
    {
        home.create("src", 1);
        folder = home.folder("src");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP TABLE src", "DROP SCHEMA main CASCADE"})
    void upkeepFinishesAKilledDrop(String drop)
    {
        crash(home, drop, ENTRY_HAS_GONE);
        assertThat(home.column("SELECT table_name FROM system.dropped_tables")).containsExactly("src");

        home.run(MAINTAIN);
        assertThat(folder).doesNotExist();
        assertThat(home.rows("TABLE system.dropped_tables")).isEmpty();
    }

    @Test
    void itKeepsWhatClonesNeedAndSparesANewTableOfThatName()
            throws IOException
    {
        home.run(shallow("src", "c"), "INSERT INTO src VALUES 2");
        crash(home, "DROP TABLE src", ENTRY_HAS_GONE);
        home.create("src", 3);

        home.run(MAINTAIN);
        assertThat(files(folder)).hasSize(1);
        assertThat(home.ids("c")).containsExactly(1);
        assertThat(home.ids("src")).containsExactly(3);
    }

    @Test
    void theKilledDropOfACloneReleasesItsSource()
            throws IOException
    {
        home.run(shallow("src", "c"));
        crash(home, "DROP TABLE c", after("dropTable", "c"));

        home.run(MAINTAIN);
        home.emptyAndVacuum("src");
        assertThat(dataFiles(folder)).isEmpty();
    }

    @Test
    void aKilledDropKeepsItsRetention()
    {
        crash(home.with("drop_retention", "1d"), "DROP TABLE src", ENTRY_HAS_GONE);

        home.run(MAINTAIN, undrop("src"));
        assertThat(home.ids("src")).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing", "rename", "foreign rename", "unregister"})
    void aDropThatWasKilledBeforeItTookEffectIsNeverFinished(String sequel)
            throws IOException
    {
        crash(home, "DROP TABLE src", ENTRY_IS_ABOUT_TO_GO);
        switch (sequel) {
            case "rename" -> home.run("ALTER TABLE src RENAME TO saved", MAINTAIN);
            case "foreign rename" -> renameAsAnotherEngine("main");
            case "unregister" -> home.run(unregister("src"), MAINTAIN, register("saved", folder));
            default -> home.run(MAINTAIN, "ALTER TABLE src RENAME TO saved");
        }

        home.run(MAINTAIN);
        assertThat(home.ids("saved")).containsExactly(1);
        assertThat(home.rows("TABLE system.dropped_tables")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"main", "other"})
    void aDropThatFailsAsAnotherEngineRenamesTheTableKeepsTheFiles(String schema)
    {
        home.run("CREATE SCHEMA other");
        loseTheDropWhile(_ -> renameAsAnotherEngine(schema));
        assertThat(home.ids(schema + ".saved")).containsExactly(1);
    }

    @Test
    void aDropThatFailsAsAnotherClusterRenamesTheTableKeepsTheFiles()
    {
        Client alias = alias();
        loseTheDropWhile(_ -> {
            Leases.lapse(registry("home"));
            alias.run("ALTER TABLE src RENAME TO saved");
        });
        assertThat(home.ids("saved")).containsExactly(1);
    }

    // The entry is gone when the DROP looks again, though its own request never arrived
    private void loseTheDropWhile(StorageSpy.Listener rename)
    {
        AtomicBoolean renamed = new AtomicBoolean();
        SPY.listen(event -> {
            if (ENTRY_IS_ABOUT_TO_GO.test(event) && !renamed.getAndSet(true)) {
                rename.on(event);
                throw new IOException("connection reset");
            }
        });
        // Whether it reports the failure or the name's absence is of no account
        catchThrowable(() -> home.run("DROP TABLE src"));
        assertThat(renamed).isTrue();
        Leases.lapse(registry("home"));
        home.run(MAINTAIN);
    }

    private static void renameAsAnotherEngine(String schema)
            throws IOException
    {
        Files.move(metastore("home").resolve("main/src"), Files.createDirectories(metastore("home").resolve(schema)).resolve("saved"));
    }
}
