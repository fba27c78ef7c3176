package io.deltaclone.operation.safety;

import io.deltaclone.testing.Client;
import io.deltaclone.testing.StorageSpy.Event;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BUSY;
import static io.deltaclone.testing.Crash.after;
import static io.deltaclone.testing.Crash.before;
import static io.deltaclone.testing.Folders.files;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A schema's tables are dropped in groups, which read the registry only once.
 */
final class TestSchemaDrops
        extends SafetyTest
{
    private static final String DROP = "DROP SCHEMA doomed CASCADE";

    private Client impatient;

    @BeforeEach
    void createSchema()
    {
        // With one thread, a group has eight tables
        Map<String, String> properties = Map.of("delta.clone.table-concurrency", "1", "delta.clone.cleanup-wait", "0s");
        impatient = catalog("home_impatient", "home", registry("home"), properties);
        home.run("CREATE SCHEMA doomed", "CREATE TABLE doomed.a AS SELECT 1 id", "CREATE TABLE doomed.b AS SELECT 2 id");
    }

    @Test
    void onlyWhatClonesNeedIsLeftOfSeveralGroups()
            throws IOException
    {
        home.create("src", 3);
        IntStream.range(0, 8).forEach(clone -> home.run("CALL system.shallow_clone('main.src', 'doomed.c%s')".formatted(clone)));
        home.run("CALL system.shallow_clone('doomed.b', 'main.heir')");
        Path lender = home.folder("doomed.b");

        impatient.run(DROP);
        assertThat(home.ids("heir")).containsExactly(2);
        assertThat(files(lender.getParent())).hasSize(1);
        assertThat(claims()).hasSize(1);
        assertThat(files(registry("home").resolve("cleanups"))).isEmpty();
    }

    @Test
    void aCloneThatHasNotClaimedYetKeepsItsFiles()
    {
        for (String source : List.of("a", "b")) {
            home.run("CREATE SCHEMA IF NOT EXISTS doomed");
            home.run("CREATE TABLE IF NOT EXISTS doomed.a AS SELECT 1 id", "CREATE TABLE IF NOT EXISTS doomed.b AS SELECT 2 id");
            runAt(before("publish", "/borrowers/"), "CALL system.shallow_clone('doomed.%s', 'main.of_%1$s')".formatted(source), () ->
                    impatient.run(DROP));
        }
        assertThat(home.ids("of_a")).containsExactly(1);
        assertThat(home.ids("of_b")).containsExactly(2);
    }

    @Test
    void aTableThatWaitsForItsTurnCanNotBeCloned()
    {
        // The first table's drop has read the running jobs for both by then
        runAt(after("deleteFolder", "_delta_log"), DROP, () -> {
            Object waiting = home.tables("doomed").getFirst();
            impatient.assertFails("CALL system.shallow_clone('doomed.%s', 'main.late')".formatted(waiting), DELTA_CLONE_BUSY, "cleanup-wait");
        });
        assertThat(home.tables("main")).isEmpty();
    }

    @Test
    void aTableThatIsBeingRenamedLeavesItsGroup()
    {
        runAt(before("list", "/borrowers/"), "ALTER TABLE doomed.a RENAME TO main.saved", () ->
                impatient.assertFails(DROP, DELTA_CLONE_BUSY, "cleanup-wait"));
        assertThat(home.tables("doomed")).isEmpty();
        assertThat(home.ids("saved")).containsExactly(1);
    }

    @Test
    void aTableThatIsDroppedBeforeItsTurnInAMergingRefreshIsClonedAnew()
    {
        home.run("CALL system.clone_schema('doomed', 'dev')", "INSERT INTO doomed.a VALUES 3");
        String refresh = "CALL system.clone_schema(source => 'doomed', target => 'dev', mode => 'refresh', merge => true)";
        runAt(before("publish.*", "/schemas/"), refresh, () -> home.run("DROP TABLE dev.a"));
        assertThat(home.ids("dev.a")).containsExactly(1, 3);
    }

    private void runAt(Predicate<Event> moment, String statement, Runnable meanwhile)
    {
        AtomicBoolean reached = new AtomicBoolean();
        SPY.listen(event -> {
            if (moment.test(event) && !reached.getAndSet(true)) {
                meanwhile.run();
            }
        });
        impatient.run(statement);
        SPY.reset();
        assertThat(reached).isTrue();
    }
}
