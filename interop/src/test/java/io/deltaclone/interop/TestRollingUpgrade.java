package io.deltaclone.interop;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.StorageSpy.Event;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Crash.beforeCommit;
import static io.deltaclone.testing.Folders.dataFiles;
import static io.deltaclone.testing.Folders.files;
import static io.deltaclone.testing.Statements.AS_ICEBERG;
import static io.deltaclone.testing.Statements.EXPIRED;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.PINNED;
import static io.deltaclone.testing.Statements.REPLACE;
import static io.deltaclone.testing.Statements.deep;
import static io.deltaclone.testing.Statements.expireSnapshots;
import static io.deltaclone.testing.Statements.shallow;
import static io.deltaclone.testing.Statements.undrop;
import static io.deltaclone.testing.Statements.vacuum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * Release 0.1.0 goes on beside today's plugin. Its cleanups may refuse, but never take what a clone needs.
 */
final class TestRollingUpgrade
        extends UpgradeTest
{
    @ParameterizedTest
    @ValueSource(strings = {"new", "converted", "refreshed", "other catalog", "peer"})
    void itsCleanupsSpareTodaysClones(String kind)
            throws IOException
    {
        old.create("src", 1);
        Path source = old.folder("src");
        Client cleaner = kind.equals("other catalog") ? alias().old() : old;
        Client owner = switch (kind) {
            case "other catalog" -> dev().current();
            case "peer" -> peer().current();
            default -> current;
        };
        switch (kind) {
            case "converted" -> {
                old.run(shallow("src", "c"));
                lapseLeases();
                current.run(MAINTAIN);
            }
            case "refreshed" -> {
                old.run(deep("src", "c"));
                current.run("CREATE OR REPLACE TABLE src AS SELECT 1 id", shallow("src", "c", REPLACE));
            }
            case "peer" -> owner.run(shallow(old.location("src"), "c"));
            default -> current.run(shallow("src", owner.catalog() + ".main.c"));
        }
        lapseLeases();

        mayRefuse(cleaner, MAINTAIN, "TRUNCATE TABLE src", vacuum("src"), "DROP TABLE src", MAINTAIN);
        assertThat(owner.ids("c")).containsExactly(1);
        assertThat(dataFiles(owner.folder("c"))).as("the clone still borrows").hasSize(kind.equals("refreshed") ? 1 : 0);

        // Nothing stays for good on that account
        current.run("DROP TABLE IF EXISTS src");
        owner.run("DROP TABLE c");
        current.run(MAINTAIN);
        assertThat(files(source)).isEmpty();
    }

    @Test
    void itsVacuumSaysThatItMustBeUpgraded()
    {
        old.create("src", 1);
        old.run(vacuum("src"));
        current.run(shallow("src", "c"));

        assertThatThrownBy(() -> old.run(vacuum("src"))).hasMessageContainingAll("Nothing was deleted", "Upgrade the plugin");
    }

    // It would take the source's column for one of the clone's own. A clone of an Iceberg ref has the same format version.
    @Test
    void itNeitherRefreshesNorPublishesACloneThatHasTakenASchema()
    {
        current.create("src", 1);
        current.run(deep("src", "c"), "ALTER TABLE src ADD COLUMN note varchar");
        current.run("CALL system.refresh_clone(clone => 'main.c', schema_only => true)");
        for (String call : List.of("refresh_clone('main.c', true)", "publish_clone('main.c')")) {
            assertThatThrownBy(() -> old.run("CALL system." + call)).hasMessageContaining("Upgrade the plugin");
        }
        assertThat(old.ids("c")).containsExactly(1);
    }

    @Test
    void itsUpkeepSparesWhatTodaysPluginHolds()
    {
        old.create("src", 1);
        old.run(deep("src", "expired", EXPIRED));
        current.run(shallow("expired", "child"), deep("src", "regretted"));
        current.with("drop_retention", "1d").run("DROP TABLE regretted");
        current.run(shallow("src", "orphan"), "DROP TABLE src");
        lapseLeases();

        mayRefuse(old, MAINTAIN, MAINTAIN);
        current.run(undrop("regretted"));
        assertThat(List.of(current.ids("child"), current.ids("orphan"), current.ids("regretted"))).containsOnly(List.of(1));
    }

    @Test
    void itsUpkeepSparesTodaysIcebergClonesAndPins()
    {
        iceberg().create("src", 1);
        old.run(deep("src", "expired", AS_ICEBERG, EXPIRED), deep("src", "expired_too", AS_ICEBERG, EXPIRED));
        current.run(shallow("expired", "child", AS_ICEBERG), shallow("expired_too", "delta_child"), shallow("src", "pinned", PINNED));
        lapseLeases();

        mayRefuse(old, MAINTAIN, MAINTAIN);
        iceberg().run("DELETE FROM src", "INSERT INTO src VALUES 2", expireSnapshots("src"));
        assertThat(List.of(iceberg().ids("child"), current.ids("delta_child"), current.ids("pinned"))).containsOnly(List.of(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void clonesThatItMakesLaterAreProtected(boolean converted)
    {
        Catalog dev = dev();
        List<String> sources = List.of("a", "b", "d");
        sources.forEach(source -> current.create(source, 1));
        current.run(deep("a", "retargeted"), shallow("a", "first"), shallow("a", "rolling_dev.main.first"), MAINTAIN);
        old.run(shallow("a", "c"), shallow("b", "retargeted", REPLACE), shallow("d", "rolling_dev.main.c"));
        current.run("DROP TABLE first");
        dev.current().run("DROP TABLE first");
        lapseLeases();
        if (converted) {
            current.run(MAINTAIN);
            dev.current().run(MAINTAIN);
        }

        for (String source : sources) {
            alias().current().emptyAndVacuum(source);
            alias().current().run("DROP TABLE " + source);
        }
        current.run(MAINTAIN);
        assertThat(List.of(current.ids("c"), current.ids("retargeted"), dev.current().ids("c"))).containsOnly(List.of(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"stage", "publishIfAbsent"})
    void aCloneThatItIsStillMakingIsProtected(String step)
    {
        old.create("src", 1);
        AtomicBoolean cleaned = new AtomicBoolean();
        Predicate<Event> moment = step.equals("stage") ? before("stage", "/clones/") : beforeCommit("/c-");
        FIRST_RELEASE.listen(event -> {
            if (moment.test(event) && !cleaned.getAndSet(true)) {
                // Each may refuse, since the clone has no log yet
                for (String cleanup : List.of(MAINTAIN, "TRUNCATE TABLE src", vacuum("src"), "DROP TABLE src", MAINTAIN)) {
                    catchThrowable(() -> current.run(cleanup));
                }
            }
        });
        old.run(shallow("src", "c"));

        assertThat(current.tables("main")).containsExactly("c");
        current.run(MAINTAIN);
        assertThat(current.ids("c")).containsExactly(1);
    }

    @Test
    void itsRenameOfTodaysCloneEndsNoProtection()
    {
        current.create("src", 1);
        current.run(shallow("src", "c"));
        old.run("ALTER TABLE c RENAME TO renamed", "INSERT INTO renamed VALUES 2");
        lapseLeases();

        current.run(MAINTAIN, "DROP TABLE src", MAINTAIN);
        assertThat(current.ids("renamed")).containsExactly(1, 2);
    }

    private static void mayRefuse(Client client, String... statements)
    {
        for (String statement : statements) {
            try {
                client.run(statement);
            }
            catch (QueryFailedException e) {
                assertThat(e).hasMessageContaining("Upgrade the plugin");
            }
        }
    }
}
