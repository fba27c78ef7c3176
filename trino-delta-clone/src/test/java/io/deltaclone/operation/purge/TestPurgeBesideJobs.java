package io.deltaclone.operation.purge;

import io.deltaclone.testing.Crash;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.Secrets;
import io.deltaclone.testing.StorageSpy.Event;
import io.deltaclone.testing.Workbench;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

import static io.deltaclone.operation.purge.PurgeTest.SECRET;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(SAME_THREAD)
final class TestPurgeBesideJobs
{
    private static final String PURGE = "ALTER TABLE src EXECUTE purge(on_clones => 'break')";

    @AutoClose
    private Workbench bench;

    @BeforeAll
    void start()
    {
        bench = Workbench.start(Map.of());
    }

    @BeforeEach
    void createSource()
    {
        bench.spy().reset();
        bench.setUp(List.of("CREATE TABLE src AS SELECT * FROM (VALUES (1, varchar 'ann'), (2, '%s')) t(id, name)".formatted(SECRET)));
    }

    @Test
    void aRepairNeverBringsBackAnErasedFile()
            throws IOException, InterruptedException
    {
        bench.run("CALL system.deep_clone('main.src', 'main.replica')");
        Path folder = bench.read("src").orElseThrow().folder();
        CountDownLatch looking = new CountDownLatch(1);
        CountDownLatch purged = new CountDownLatch(1);
        bench.spy().listen(event -> {
            if (event.label().equals("repair") && event.paths().stream().anyMatch(file -> file.name().startsWith("part-"))) {
                looking.countDown();
                purged.await();
            }
        });
        CompletableFuture<?> repair = CompletableFuture.runAsync(() -> bench.run("repair", "ALTER TABLE src EXECUTE repair"));
        try {
            assertThat(looking.await(1, MINUTES)).isTrue();
            bench.run("DELETE FROM src WHERE id = 2");
            assertThatThrownBy(() -> bench.run(PURGE))
                    .isInstanceOfSatisfying(QueryFailedException.class, e -> assertThat(bench.code(e)).isEqualTo("DELTA_CLONE_BUSY"));
            Leases.lapse(bench.lake());
            bench.run(PURGE);
        }
        finally {
            purged.countDown();
        }
        assertThatThrownBy(repair::join).hasMessageContaining("purged while it was being repaired");
        assertThat(Secrets.find(folder, SECRET)).isEmpty();
    }

    @Test
    void aRefreshOfAHistoryThatAPurgeStopsLeavesAReadableVersion()
    {
        bench.run("CALL system.shallow_clone(source => 'main.src', target => 'main.replica', history => true)");
        bench.run("INSERT INTO src VALUES (3, 'cy')");
        bench.run("DELETE FROM src WHERE id = 3");
        AtomicBoolean purged = new AtomicBoolean();
        Predicate<Event> firstCommit = Crash.beforeCommit(bench.read("replica").orElseThrow().folder().getFileName());
        bench.spy().listen(event -> {
            if (event.label().equals("refresh") && firstCommit.test(event) && !purged.getAndSet(true)) {
                bench.run("ALTER TABLE src EXECUTE purge(on_clones => 'keep')");
            }
        });

        assertThatThrownBy(() -> bench.run("refresh", "CALL system.refresh_clone('main.replica')"))
                .hasMessageContaining("has got its source's versions up to 1");
        assertThat(bench.read("replica").orElseThrow().ids()).containsExactly(1, 2, 3);
    }

    @Test
    void theOldVersionsThatAFailedCloneCopiedDuringAnUnfinishedPurgeAreReported()
            throws IOException
    {
        bench.run("TRUNCATE TABLE src");
        crash(PURGE, Crash.afterCommit(bench.read("src").orElseThrow().folder().getFileName()));
        crash("CALL system.deep_clone(source => 'main.src', target => 'main.half', location => 'LOCATION', history => true)",
                Crash.after("copy|tryCopy", ""));
        assertThat(Secrets.find(bench.externalFolder(), SECRET)).isNotEmpty();

        assertThat(bench.rows(PURGE)).contains(List.of("old_rows_in lake.main.half", 1L));
    }

    private void crash(String statement, Predicate<Event> moment)
    {
        bench.spy().listen(new Crash(moment));
        assertThatThrownBy(() -> bench.run(statement)).isInstanceOf(QueryFailedException.class);
        bench.spy().reset();
        Leases.lapse(bench.lake());
    }

    @Test
    void theCopiesOfAFailedCloneAreReported()
            throws IOException
    {
        bench.spy().listen(new Crash(Crash.beforeCommit("external")));
        assertThatThrownBy(() -> bench.run("CALL system.deep_clone('main.src', 'main.half', 'LOCATION')"))
                .isInstanceOf(QueryFailedException.class);
        bench.spy().reset();
        assertThat(Secrets.find(bench.externalFolder(), SECRET)).isNotEmpty();

        bench.run("DELETE FROM src WHERE id = 2");
        assertThat(bench.rows(PURGE)).contains(List.of("old_rows_in lake.main.half", 1L));

        Leases.lapse(bench.lake());
        bench.run("CALL system.deep_clone('main.src', 'main.half', 'LOCATION')");
        bench.run("ALTER TABLE half EXECUTE purge");
        assertThat(Secrets.find(bench.externalFolder(), SECRET)).isEmpty();
        assertThat(bench.rows(PURGE)).contains(List.of("clones_with_old_rows_count", 0L));
    }
}
