package io.deltaclone.operation.clone;

import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.StorageSpy.Event;
import io.trino.Session;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Long work, races and failures, on three nodes whose storage the tests can hold up or break.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
@Sampled(oneIn = 2)
final class TestClonesOnACluster
{
    private static final String SIX_FILES = "CREATE TABLE src WITH (partitioned_by = ARRAY['id']) AS SELECT 'x' v, id FROM UNNEST(sequence(1, 6)) t(id)";

    private final StorageSpy spy = new StorageSpy();
    private final Lake lake = Lake.builder().workers(2).module(spy)
            .catalogProperty("delta.vacuum.min-retention", "0s")
            .catalogProperty("delta.clone.copy-concurrency", "2")
            .catalogProperty("delta.clone.lease-duration", "20s")
            .build();
    private final ExecutorService background = Executors.newCachedThreadPool();

    private Session session;
    private String schema;

    @BeforeEach
    void newSchema()
    {
        spy.reset();
        session = lake.newSchema();
        schema = session.getSchema().orElseThrow();
    }

    @AfterAll
    void stop()
    {
        background.shutdownNow();
        lake.close();
    }

    @Test
    void detachCopiesOnSeveralNodesWhileTheCloneIsWritten()
            throws Exception
    {
        run(SIX_FILES, "CALL system.shallow_clone('$.src', '$.dev')");
        Set<String> nodes = ConcurrentHashMap.newKeySet();
        Gate commit = new Gate(event -> event.method().equals("publishIfAbsent") && event.subject().contains("stageCommit"));
        spy.listen(event -> {
            if (event.method().equals("copy")) {
                nodes.add(event.node());
            }
            commit.on(event);
        });
        Future<?> detach = start("ALTER TABLE dev EXECUTE detach");
        commit.awaitArrival();
        run("DELETE FROM dev WHERE id = 1", "INSERT INTO dev VALUES ('y', 7)");
        commit.open();
        detach.get();

        assertThat(nodes).hasSizeGreaterThan(1);
        run("TRUNCATE TABLE src", "CALL system.vacuum('$', 'src', '0s', 'break')");
        assertThat(value("SELECT array_agg(id ORDER BY id) FROM dev")).isEqualTo(List.of(2L, 3L, 4L, 5L, 6L, 7L));
        assertThat(value("SELECT phase FROM system.clone_operations WHERE operation = 'detach' AND target = 'lake.$.dev'")).isEqualTo("finished");
    }

    @Test
    void aKilledCloneStopsAndIsResumed()
            throws Exception
    {
        run(SIX_FILES);
        AtomicInteger started = new AtomicInteger();
        spy.listen(event -> {
            if (event.method().equals("copy") && !event.done() && started.incrementAndGet() > 3) {
                new CountDownLatch(1).await();
            }
        });
        String statement = "CALL system.deep_clone('$.src', '$.copy')";
        Future<?> clone = start(statement);
        String progress = "SELECT phase, files_done, files_total FROM system.clone_operations WHERE target = 'lake.$.copy'";
        assertEventually(() -> assertThat(lake.rows(session, sql(progress))).containsExactly(List.of("copying", 3L, 6L)));
        assertEventually(() -> assertThat(started).as("three done and two at a time").hasValue(5));

        run("CALL system.runtime.kill_query('%s', 'enough')".formatted(value("SELECT query_id FROM system.clone_operations WHERE target = 'lake.$.copy'")));
        assertThatThrownBy(clone::get).hasMessageContaining("enough");
        assertEventually(() -> assertThat(lake.rows(session, sql(progress))).containsExactly(List.of("failed", 3L, 6L)));
        assertThat(started).hasValue(5);

        spy.reset();
        run(statement);
        assertThat(value("SELECT files_copied FROM system.clone_operations WHERE target = 'lake.$.copy' AND phase = 'finished'")).isEqualTo(3L);
        assertThat(value("SELECT count(v) FROM copy")).isEqualTo(6L);
    }

    @Test
    void vacuumAndDropSpareACloneThatIsBeingMade()
            throws Exception
    {
        for (String cleanup : List.of("CALL system.vacuum('$', 'src', '0s')", "DROP TABLE src")) {
            run("DROP TABLE IF EXISTS dev", "DROP TABLE IF EXISTS src", SIX_FILES);
            // By now its adds are written, but neither they nor its registry entry can be seen
            Gate entry = new Gate(event -> event.method().equals("stage") && event.subject().contains("/registry/borrowers/"));
            spy.listen(entry::on);
            Future<?> clone = start("CALL system.shallow_clone('$.src', '$.dev')");
            entry.awaitArrival();
            run("TRUNCATE TABLE src", cleanup);
            entry.open();
            clone.get();
            assertThat(value("SELECT count(v) FROM dev")).isEqualTo(6L);
        }
    }

    @Test
    void aCloneWaitsOutAVacuumThatDidNotSeeIt()
            throws Exception
    {
        run(SIX_FILES, "TRUNCATE TABLE src");
        Gate deletion = new Gate(event -> event.method().equals("delete") && event.subject().contains(".parquet"));
        spy.listen(deletion::on);
        Future<?> vacuum = start("CALL system.vacuum('$', 'src', '0s')");
        deletion.awaitArrival();
        Future<?> clone = start("CALL system.shallow_clone(source => '$.src', target => '$.dev', version => 0)");
        assertEventually(() -> assertThat(lake.rows(session, sql("SELECT phase FROM system.clone_operations WHERE target = 'lake.$.dev'"))).containsExactly(List.of("waiting")));
        deletion.open();
        vacuum.get();
        assertThatThrownBy(clone::get).hasMessageContaining("has been vacuumed");
    }

    @Test
    void aDropThatIsKilledStopsWaitingForItsTurn()
            throws Exception
    {
        run(SIX_FILES);
        Gate entry = new Gate(event -> event.method().equals("replaceTable"));
        spy.listen(entry::on);
        Future<?> rename = start("ALTER TABLE src RENAME TO backup");
        entry.awaitArrival();
        Future<?> drop = start("DROP TABLE $.src");
        assertEventually(() -> assertThat(threadsWaitingForATurn()).isPositive());
        run("CALL system.runtime.kill_query('%s', 'enough')".formatted(value("SELECT query_id FROM system.runtime.queries WHERE query = 'DROP TABLE $.src'")));
        assertThatThrownBy(drop::get).hasMessageContaining("enough");
        assertEventually(() -> assertThat(threadsWaitingForATurn()).isZero());
        entry.open();
        rename.get();
        assertThat(value("SELECT count(v) FROM backup")).isEqualTo(6L);
    }

    // The client hears of the kill whether or not the statement's thread goes on
    private static long threadsWaitingForATurn()
    {
        return Thread.getAllStackTraces().values().stream().flatMap(Stream::of).filter(frame -> frame.getMethodName().equals("beginNameChange")).count();
    }

    @Test
    void aRefreshLosesToAWriterAndItsCopiesOutliveAVacuum()
            throws Exception
    {
        run(SIX_FILES, "CALL system.deep_clone('$.src', '$.copy')", "INSERT INTO src VALUES ('y', 7)");
        for (String rival : List.of("CALL system.vacuum('$', 'copy', '0s')", "INSERT INTO copy VALUES ('mine', 0)")) {
            Gate commit = new Gate(event -> event.method().equals("publishIfAbsent") && event.subject().contains("stageCommit"));
            spy.listen(commit::on);
            Future<?> refresh = start("CALL system.refresh_clone('$.copy')");
            commit.awaitArrival();
            run(rival);
            commit.open();
            if (rival.startsWith("CALL")) {
                refresh.get();
                run("INSERT INTO src VALUES ('y', 8)");
            }
            else {
                assertThatThrownBy(refresh::get).hasMessageContaining("Conflicting concurrent write");
            }
        }
        assertThat(value("SELECT array_agg(id ORDER BY id) FROM copy WHERE v <> 'x'")).isEqualTo(List.of(0L, 7L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void maintenanceFinishesADropThatLeftItsLog(boolean cloned)
    {
        run("CREATE TABLE src AS SELECT 1 id", "CALL system.%s_clone('$.src', '$.dev')".formatted(cloned ? "shallow" : "deep"));
        Path folder = dropLeavingTheLog();
        run("CALL system.maintain_clones('$')");
        assertThat(folder.resolve("_delta_log")).doesNotExist();
        assertThat(value("SELECT id FROM dev")).isEqualTo(1);
        run("DROP TABLE dev", "CALL system.maintain_clones('$')");
        assertThat(folder).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void maintenanceSparesAHalfDroppedTableThatIsInUseAgain(boolean byAnotherEngine)
            throws IOException
    {
        run("CREATE TABLE src AS SELECT 1 id");
        Path folder = dropLeavingTheLog();
        String register = "CALL system.register_table('$', 'saved', 'file://%s')".formatted(folder);
        if (byAnotherEngine) {
            Files.writeString(folder.resolve("_delta_log/%020d.json".formatted(1)), "{\"commitInfo\":{}}\n");
            run("CALL system.maintain_clones('$')", register);
        }
        else {
            run(register, "CALL system.maintain_clones('$')");
        }
        assertThat(value("SELECT id FROM saved")).isEqualTo(1);
    }

    @Test
    void maintenanceSparesAHalfDroppedTableThatIsRegisteredMeanwhile()
    {
        run("CREATE TABLE src AS SELECT 1 id");
        Path folder = dropLeavingTheLog();
        AtomicBoolean registered = new AtomicBoolean();
        spy.listen(event -> {
            if (event.subject().contains("/cleanups/") && !registered.getAndSet(true)) {
                run("CALL system.register_table('$', 'saved', 'file://%s')".formatted(folder));
            }
        });
        run("CALL system.maintain_clones('$')");
        assertThat(value("SELECT id FROM saved")).isEqualTo(1);
    }

    private Path dropLeavingTheLog()
    {
        Path folder = lake.tableFolder(session, "src");
        spy.listen(event -> {
            if (event.method().equals("deleteFolder")) {
                throw new IOException("injected fault");
            }
        });
        assertThatThrownBy(() -> run("DROP TABLE src")).hasMessageContaining("Call maintain_clones");
        spy.reset();
        return folder;
    }

    @Test
    void ofRacingClonesOneWins()
            throws Exception
    {
        run(SIX_FILES);
        for (String location : List.of("NULL", "'" + lake.newLocation() + "'")) {
            String clone = "CALL system.deep_clone(source => '$.src', target => '$.copy', location => %s, "
                    + "properties => MAP(ARRAY['racer'], ARRAY['%s']))";
            List<Integer> winners = race(racer -> clone.formatted(location, racer), "already exists|Location .* empty folder");
            assertThat(winners).hasSize(1);
            assertThat(value("SELECT value FROM \"copy$properties\" WHERE key = 'racer'")).isEqualTo(winners.getFirst().toString());
            assertThat(value("SELECT count(v) FROM copy")).isEqualTo(6L);
            run("DROP TABLE copy");
        }
    }

    // One of them may take another's table for the work of a run that was cut off, and succeed too
    @Test
    void racingRunsOfOneCloneMakeOneTable()
            throws Exception
    {
        run(SIX_FILES);
        for (String location : List.of("NULL", "'" + lake.newLocation() + "'")) {
            assertThat(race(_ -> "CALL system.deep_clone('$.src', '$.copy', %s)".formatted(location), "already exists")).isNotEmpty();
            assertThat(value("SELECT count(*) FROM \"copy$history\"")).isEqualTo(1L);
            assertThat(value("SELECT count(v) FROM copy")).isEqualTo(6L);
            run("DROP TABLE copy");
        }
    }

    private List<Integer> race(IntFunction<String> statement, String refusal)
            throws InterruptedException
    {
        List<Future<?>> racers = IntStream.range(0, 6).<Future<?>>mapToObj(racer -> start(statement.apply(racer))).toList();
        List<Integer> winners = new ArrayList<>();
        for (int racer = 0; racer < racers.size(); racer++) {
            try {
                racers.get(racer).get();
                winners.add(racer);
            }
            catch (ExecutionException e) {
                assertThat(e).hasMessageFindingMatch(refusal);
            }
        }
        return winners;
    }

    @ParameterizedTest
    @ValueSource(strings = {"create", "if_not_exists", "replace"})
    void aCloneThatLosesItsFolderToARivalMeetsTheRivalsTable(String mode)
            throws Exception
    {
        run(SIX_FILES);
        String location = lake.newLocation();
        String clone = "CALL system.deep_clone(source => '$.src', target => '$.copy', location => '%s', mode => '%s')"
                .formatted(location, mode);
        Gate folder = new Gate(event -> event.subject().contains(location + "/_delta_log"));
        spy.listen(folder::on);
        Future<?> loser = start(clone);
        folder.awaitArrival();
        run(clone);
        folder.open();

        if (mode.equals("create")) {
            assertThatThrownBy(loser::get).hasMessageContaining("already exists");
        }
        else {
            loser.get();
        }
        assertThat(value("SELECT count(v) FROM copy")).isEqualTo(6L);
    }

    @Test
    void aCloneDoesNotTakeARivalsCopiesForForeignFiles()
            throws Exception
    {
        run(SIX_FILES);
        String location = lake.newLocation();
        String clone = "CALL system.deep_clone('$.src', '$.copy', '%s')".formatted(location);
        Gate folder = new Gate(event -> event.subject().contains(location + "/_delta_log"));
        spy.listen(folder::on);
        Future<?> winner = start(clone);
        folder.awaitArrival();
        Gate commit = new Gate(event -> event.method().equals("publishIfAbsent") && event.subject().contains("stageCommit"));
        spy.listen(commit::on);
        Future<?> loser = start(clone);
        commit.awaitArrival();
        folder.open();
        winner.get();
        commit.open();

        assertThatThrownBy(loser::get).hasMessageContaining("already exists");
        assertThat(value("SELECT count(v) FROM copy")).isEqualTo(6L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whicheverWriteFailsTheSameStatementThenSucceeds(boolean afterTakingEffect)
            throws IOException
    {
        run("CREATE TABLE src AS SELECT 1 id");
        int faults = 0;
        for (int step = 1; step == faults + 1; step++) {
            AtomicInteger countdown = new AtomicInteger(step);
            // From that step on every write fails, as if the server had died
            spy.listen(event -> {
                boolean isWrite = Set.of("copy", "publish", "publishIfAbsent", "delete", "deleteFolder").contains(event.method());
                if (isWrite && (countdown.get() <= 0 || (event.done() == afterTakingEffect && countdown.decrementAndGet() == 0))) {
                    throw event.done() ? new OutcomeUnknownException("injected fault", new IOException()) : new IOException("injected fault");
                }
            });
            String statement = "CALL system.deep_clone('$.src', '$.copy%s')".formatted(step);
            try {
                run(statement);
            }
            catch (QueryFailedException e) {
                assertThat(e).hasMessageContaining("injected fault");
                spy.reset();
                assertThat(value("SELECT count(*) FROM information_schema.tables WHERE table_schema = '$' AND table_name = 'copy%s'".formatted(step))).isEqualTo(0L);
                run(statement);
            }
            faults += countdown.get() <= 0 ? 1 : 0;
            assertThat(value("SELECT id FROM copy" + step)).isEqualTo(1);
        }
        assertThat(faults).isGreaterThanOrEqualTo(7);
        try (Stream<Path> folders = Files.list(lake.tableFolder(session, "src").getParent())) {
            assertThat(folders.filter(folder -> folder.getFileName().toString().matches("copy\\d+-.*"))).as("no folder was given up").hasSize(faults + 1);
        }
    }

    private String sql(String template)
    {
        return template.replaceAll("(?<!\\w)\\$", schema);
    }

    private void run(String... statements)
    {
        Stream.of(statements).forEach(statement -> lake.execute(session, sql(statement)));
    }

    private Object value(String query)
    {
        return lake.value(session, sql(query));
    }

    private Future<?> start(String statement)
    {
        return background.submit(() -> run(statement));
    }

    /**
     * Holds up the first matching call.
     */
    private static final class Gate
    {
        private final Predicate<Event> match;
        private final AtomicBoolean used = new AtomicBoolean();
        private final CountDownLatch arrived = new CountDownLatch(1);
        private final CountDownLatch opened = new CountDownLatch(1);

        Gate(Predicate<Event> match)
        {
            this.match = match;
        }

        void on(Event event)
                throws InterruptedException
        {
            if (match.test(event) && !used.getAndSet(true)) {
                arrived.countDown();
                opened.await();
            }
        }

        void awaitArrival()
                throws InterruptedException
        {
            assertThat(arrived.await(2, TimeUnit.MINUTES)).isTrue();
        }

        void open()
        {
            opened.countDown();
        }
    }
}
