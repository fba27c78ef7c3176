package io.deltaclone.operation.clone.races;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import io.deltaclone.operation.clone.races.PairRace.Report;
import io.deltaclone.operation.clone.races.Racetrack.Refusal;
import io.deltaclone.operation.clone.races.Racetrack.Winners;
import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.Sampling;
import io.deltaclone.testing.Workbench;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static io.deltaclone.operation.clone.races.Racetrack.Winners.BOTH;
import static io.deltaclone.operation.clone.races.Racetrack.Winners.FIRST;
import static io.deltaclone.operation.clone.races.Racetrack.Winners.SECOND;
import static io.deltaclone.operation.clone.races.Statement.DELETE_FROM_CLONE;
import static io.deltaclone.operation.clone.races.Statement.DELETE_FROM_SOURCE;
import static io.deltaclone.operation.clone.races.Statement.DROP_SOURCE;
import static io.deltaclone.operation.clone.races.Statement.INSERT_INTO_CLONE;
import static io.deltaclone.operation.clone.races.Statement.OLD_DEEP_CLONE;
import static io.deltaclone.operation.clone.races.Statement.OLD_SHALLOW_CLONE;
import static io.deltaclone.operation.clone.races.Statement.OPTIMIZE_CLONE;
import static io.deltaclone.operation.clone.races.Statement.OPTIMIZE_SOURCE;
import static io.deltaclone.operation.clone.races.Statement.PUBLISH_BY_ROW;
import static io.deltaclone.operation.clone.races.Statement.REFRESH_BY_ROW;
import static io.deltaclone.operation.clone.races.Statement.RENAME_SOURCE;
import static io.deltaclone.operation.clone.races.Statement.REPLACE_FROM_X;
import static io.deltaclone.operation.clone.races.Statement.REPLACE_FROM_Y;
import static io.deltaclone.operation.clone.races.Statement.REVERT_DELETE;
import static io.deltaclone.operation.clone.races.Statement.REVERT_INSERT;
import static io.deltaclone.operation.clone.races.Statement.SHALLOW_CLONE;
import static io.deltaclone.operation.clone.races.Statement.VACUUM_CLONE;
import static io.deltaclone.operation.clone.races.Statement.VACUUM_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Races each ordered pair of {@link Statement}s, a seeded sample by default, and then the cases that need more than a pair.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestRaces
{
    private static final Logger log = Logger.get(TestRaces.class);

    private static final int PAIRS = Integer.getInteger("races.pairs", Sampling.size(3, 12));
    private static final long SEED = Long.getLong("races.seed", 1);
    private static final String ONLY = System.getProperty("races.only", ".*");
    private static final boolean EVERY_POINT = Boolean.getBoolean("races.everyPoint");
    // These are always among the pairs: one for each way in which statements keep out of each other's way
    private static final List<List<Statement>> ALWAYS = List.of(
            List.of(REPLACE_FROM_X, REPLACE_FROM_Y),
            List.of(OLD_SHALLOW_CLONE, VACUUM_SOURCE),
            List.of(OLD_DEEP_CLONE, VACUUM_SOURCE),
            List.of(VACUUM_SOURCE, OLD_SHALLOW_CLONE),
            List.of(SHALLOW_CLONE, DROP_SOURCE),
            List.of(DROP_SOURCE, SHALLOW_CLONE),
            List.of(RENAME_SOURCE, DROP_SOURCE),
            List.of(Statement.CREATE_BRANCH, Statement.DROP_CLONE),
            List.of(Statement.REFRESH, INSERT_INTO_CLONE),
            List.of(Statement.REFRESH, Statement.PUBLISH),
            List.of(Statement.REFRESH_HISTORY, Statement.PURGE_SOURCE),
            List.of(Statement.DETACH, DELETE_FROM_CLONE),
            List.of(Statement.REPAIR_CLONE, VACUUM_CLONE),
            List.of(INSERT_INTO_CLONE, Statement.PURGE_CLONE),
            List.of(REFRESH_BY_ROW, PUBLISH_BY_ROW),
            List.of(PUBLISH_BY_ROW, REFRESH_BY_ROW),
            List.of(PUBLISH_BY_ROW, DELETE_FROM_SOURCE),
            List.of(PUBLISH_BY_ROW, DELETE_FROM_CLONE),
            List.of(PUBLISH_BY_ROW, OPTIMIZE_SOURCE),
            List.of(PUBLISH_BY_ROW, OPTIMIZE_CLONE),
            List.of(PUBLISH_BY_ROW, VACUUM_SOURCE),
            List.of(PUBLISH_BY_ROW, VACUUM_CLONE),
            List.of(Statement.MOVE_FILTER, Statement.INSERT_OUTSIDE_FILTER),
            List.of(Statement.PUBLISH_FILTERED, Statement.INSERT_INTO_DAYS),
            List.of(REVERT_INSERT, DELETE_FROM_SOURCE),
            List.of(REVERT_DELETE, VACUUM_SOURCE));

    private static final String CLONE = "CALL system.shallow_clone('main.src', 'main.dev')";
    private static final String VACUUM = VACUUM_SOURCE.sql();
    private static final String DROP = DROP_SOURCE.sql();
    private static final String RENAME = "ALTER TABLE src RENAME TO backup";
    private static final String REFRESH = Statement.REFRESH.sql();
    private static final String DETACH = Statement.DETACH.sql();
    private static final String MERGE = Statement.PUBLISH.sql();
    private static final Set<String> NAME_IS_GONE = Set.of("TABLE_NOT_FOUND", "NOT_FOUND", "TRANSACTION_CONFLICT");

    private final Workbench bench = Workbench.start(Map.of("delta.clone.cleanup-wait", "30s", "delta.clone.table-concurrency", "1"));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Racetrack track = new Racetrack(bench, threads, EVERY_POINT, _ -> {});
    private final PairRace pairRace = new PairRace(track);
    private final List<Report> reports = new ArrayList<>();

    @AfterEach
    void stopListening()
    {
        bench.spy().reset();
    }

    @AfterAll
    void stop()
    {
        log.info(
                "%s pairs, %s points, %s trials, %s states checked",
                reports.size(),
                reports.stream().mapToInt(Report::points).sum(),
                reports.stream().mapToInt(Report::trials).sum(),
                pairRace.statesChecked());
        threads.shutdownNow();
        bench.close();
    }

    static Stream<Arguments> pairs()
    {
        List<List<Statement>> all = new ArrayList<>(Lists.cartesianProduct(List.of(Statement.values()), List.of(Statement.values())));
        Collections.shuffle(all, new Random(SEED));
        return Stream.concat(ALWAYS.stream(), all.stream())
                .distinct()
                .filter(pair -> pair.getFirst().meets(pair.getLast()))
                .filter(pair -> (pair.getFirst() + "," + pair.getLast()).matches(ONLY))
                .limit(ALWAYS.size() + PAIRS)
                .map(pair -> Arguments.of(pair.toArray()));
    }

    @ParameterizedTest(name = "{0},{1}")
    @MethodSource("pairs")
    @Sampled(oneIn = 4)
    void aPairEndsAsInSomeOrderAndEachTableOutlivesTheOthers(Statement first, Statement second)
            throws InterruptedException
    {
        Report report = pairRace.run(first, second);
        reports.add(report);
        log.info(
                "%s,%s: %s points, %s trials, %s outcomes, %s states so far",
                first,
                second,
                report.points(),
                report.trials(),
                report.outcomes().size(),
                pairRace.statesChecked());
        assertThat(report.findings()).isEmpty();
        assertThat(report.trials()).isPositive();
    }

    @Test
    void aDropAgainstASwapOfNames()
            throws InterruptedException
    {
        List<String> swap = List.of(RENAME, "ALTER TABLE next RENAME TO src");
        assertThat(race(track, List.of("CREATE TABLE next AS SELECT 4 id"), List.of(DROP), swap, NAME_IS_GONE, winners -> {
            assertWholeOrAbsent("backup", winners != FIRST);
            // Before its first call, the DROP has not yet looked up which table it means
            assertThat(ids(winners == FIRST ? "next" : "src")).isEqualTo(winners == BOTH ? Optional.empty() : Optional.of(List.of(4)));
        })).containsExactlyInAnyOrder(BOTH, FIRST, SECOND);
    }

    @Test
    void aDropAgainstAViewThatTakesTheName()
            throws InterruptedException
    {
        List<String> swap = List.of(RENAME, "CREATE VIEW src AS SELECT 1 id");
        Set<String> refusals = Set.of("TABLE_NOT_FOUND", "NOT_FOUND", "TRANSACTION_CONFLICT", "GENERIC_USER_ERROR");
        assertThat(race(track, List.of(), List.of(DROP), swap, refusals, winners -> assertWholeOrAbsent("backup", winners == SECOND)))
                .containsExactlyInAnyOrder(FIRST, SECOND);
    }

    @Test
    void aDropWhoseMetastoreCallFailsAgainstARename()
            throws InterruptedException
    {
        // The rename's own call to drop the old name comes after the one that makes the new
        Set<String> renaming = ConcurrentHashMap.newKeySet();
        Racetrack failing = track.meddling(event -> {
            if (event.method().equals("createTable")) {
                renaming.add(event.label());
            }
            if (event.method().equals("dropTable") && !renaming.contains(event.label())) {
                throw new IOException("injected fault");
            }
        });
        Set<String> refusals = Set.of("TABLE_NOT_FOUND", "NOT_FOUND", "TRANSACTION_CONFLICT", "DELTA_CLONE_METASTORE_ERROR");
        assertThat(race(failing, List.of(), List.of(DROP), List.of(RENAME), refusals, _ -> {
            bench.run("CALL system.maintain_clones()");
            assertWholeOrAbsent("backup", true);
        })).containsExactly(SECOND);
    }

    // Two scheduled runs overlap, and the first has read the source before the second
    @Test
    @Tag("slow")
    void aRefreshNeverTakesAReplicaBackBehindALaterOne()
            throws InterruptedException
    {
        FolderImage start = bench.setUp(List.of(
                "CREATE TABLE src AS SELECT 1 id",
                "CALL system.shallow_clone(source => 'main.src', target => 'main.dev', history => true)"));
        String refresh = "CALL system.refresh_clone('main.dev')";
        track.race(start, List.of(refresh), List.of("INSERT INTO src VALUES 2", refresh), (place, _) ->
                assertThat(ids("dev")).as(place).contains(List.of(1, 2)));
    }

    // A log that begins late has no version 0 to keep the other out
    @Test
    @Tag("slow")
    void ofTwoClonesIntoOneFolderOnlyOneWinsIfOneHasALateHistory()
            throws InterruptedException
    {
        FolderImage start = bench.setUp(List.of(
                "CREATE TABLE src WITH (checkpoint_interval = 2) AS SELECT 1 id",
                "INSERT INTO src VALUES 2",
                "INSERT INTO src VALUES 3",
                Workbench.EXPIRE_OLD_LOG,
                "CREATE TABLE x AS SELECT 10 id"));
        List<String> late = List.of("CALL system.shallow_clone(source => 'main.src', target => 'main.late', location => 'LOCATION', "
                + "history => true)");
        List<String> plain = List.of("CALL system.shallow_clone('main.x', 'main.plain', 'LOCATION')");
        for (List<List<String>> order : List.of(List.of(late, plain), List.of(plain, late))) {
            track.race(start, order.getFirst(), order.getLast(), (place, ending) -> {
                assertThat(ending.winners()).as(place).isIn(FIRST, SECOND);
                boolean lateWon = order.get(ending.winners() == FIRST ? 0 : 1).equals(late);
                assertThat(ids("late")).as(place).isEqualTo(Optional.of(List.of(1, 2, 3)).filter(_ -> lateWon));
                assertThat(ids("plain")).as(place).isEqualTo(Optional.of(List.of(10)).filter(_ -> !lateWon));
            });
        }
    }

    @Test
    void twoRenamesLeaveOneName()
            throws InterruptedException
    {
        Set<String> refusals = Set.of("TABLE_NOT_FOUND", "NOT_FOUND", "DELTA_CLONE_INCOMPLETE");
        assertThat(race(track, List.of(), List.of(RENAME), List.of("ALTER TABLE src RENAME TO other"), refusals, winners -> {
            assertWholeOrAbsent("backup", winners == FIRST);
            assertWholeOrAbsent("other", winners == SECOND);
        })).containsExactlyInAnyOrder(FIRST, SECOND);
    }

    @Test
    void aRenameThatWasCutOffMustBeFinishedFirst()
    {
        setUp(List.of());
        bench.spy().listen(event -> {
            if (!event.done() && event.method().equals("dropTable")) {
                throw new IOException("injected fault");
            }
        });
        assertThat(attempt(RENAME, Set.of("DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN"))).isFalse();
        bench.spy().reset();
        for (String name : List.of("src", "backup")) {
            assertThat(attempt("ALTER TABLE %s RENAME TO other".formatted(name), Set.of("DELTA_CLONE_INCOMPLETE"))).isFalse();
        }
        List.of(DROP, "ALTER TABLE backup RENAME TO other").forEach(bench::run);
        assertWholeOrAbsent("other", true);
    }

    @Test
    void aRenameDoesNotWaitForVacuum()
    {
        setUp(List.of("TRUNCATE TABLE src"));
        AtomicBoolean renamed = new AtomicBoolean();
        bench.spy().listen(event -> {
            if (event.done() && event.isWrite() && event.subject().contains("/cleanups/") && !renamed.getAndSet(true)) {
                bench.run(RENAME);
            }
        });
        bench.run(VACUUM);
        assertThat(ids("backup")).isPresent();
    }

    @Test
    void aDeleteNeverBringsBackABorrowedFile()
            throws InterruptedException
    {
        Set<String> refusals = Set.of("TRANSACTION_CONFLICT", "DELTA_CLONE_FILE_MISSING");
        assertThat(race(track, List.of(CLONE), List.of(DELETE_FROM_CLONE.sql()), List.of(DETACH, DROP), refusals, winners ->
                assertThat(ids("dev")).contains(winners == BOTH ? List.of(2, 3) : List.of(1, 2, 3))))
                .containsExactlyInAnyOrder(BOTH, SECOND);
    }

    @Test
    void aPublishAgainstADeleteFromTheSameFile()
            throws InterruptedException
    {
        List<String> setup = List.of(CLONE, DELETE_FROM_CLONE.sql());
        List<String> delete = List.of("DELETE FROM src WHERE id = 2");
        assertThat(race(track, setup, List.of(MERGE), delete, Set.of(), _ -> assertThat(ids("src")).contains(List.of(3))))
                .containsExactly(BOTH);
    }

    @Test
    void aPublishAgainstADeleteOfTheSameRow()
            throws InterruptedException
    {
        List<String> setup = List.of(CLONE, "UPDATE dev SET id = 7 WHERE id = 1");
        List<String> delete = List.of(DELETE_FROM_SOURCE.sql());
        assertThat(race(track, setup, List.of(MERGE), delete, Set.of("DELTA_CLONE_PUBLISH_CONFLICT"), winners ->
                assertThat(ids("src")).contains(winners == BOTH ? List.of(2, 3, 7) : List.of(2, 3))))
                .containsExactlyInAnyOrder(BOTH, SECOND);
    }

    @Test
    void aFilteredPublishOutlastsAStreamOfCommitsToOtherPartitions()
    {
        setUp(Stream.of(Statement.Need.WINDOW, Statement.Need.CHANGED_WINDOW).flatMap(need -> need.statements().stream()).toList());
        // More often than a publish plans anew
        AtomicInteger rivals = new AtomicInteger(21);
        bench.spy().listen(event -> {
            boolean commits = event.method().equals("publishIfAbsent") && event.subject().contains("stageCommit");
            if (commits && !event.done() && event.label().equals("publish") && rivals.getAndDecrement() > 0) {
                bench.run(rivals.get() % 2 == 0 ? "INSERT INTO days VALUES (48, 3)" : Statement.DELETE_OTHER_DAY.sql());
            }
        });
        bench.run("publish", Statement.PUBLISH_FILTERED.sql());
        assertThat(ids("days")).contains(List.of(42, 45, 48));
    }

    @Test
    void aPublishAgainstAWriteToTheCloneAndASecondPublish()
            throws InterruptedException
    {
        List<String> rival = List.of("INSERT INTO dev VALUES 5", MERGE, VACUUM);
        assertThat(race(track, List.of(CLONE, "INSERT INTO dev VALUES 4"), List.of(MERGE), rival, Set.of(), _ -> {
            bench.run(MERGE);
            assertThat(ids("src")).contains(List.of(1, 2, 3, 4, 5));
        })).containsExactly(BOTH);
    }

    @Test
    void withFreeThreadsEveryAcknowledgedRowArrivesOnce()
    {
        setUp(List.of(CLONE));
        List<Integer> expected = new CopyOnWriteArrayList<>(List.of(1, 2, 3));
        List<CompletableFuture<Void>> writers = Stream.of("src", "dev").map(table -> CompletableFuture.runAsync(() -> {
            for (int id : table.equals("src") ? List.of(10, 11, 12, 13, 14) : List.of(20, 21, 22, 23, 24)) {
                while (!attempt("INSERT INTO %s VALUES %s".formatted(table, id), Set.of("TRANSACTION_CONFLICT"))) {
                    Thread.onSpinWait();
                }
                expected.add(id);
            }
        }, threads)).toList();
        List<CompletableFuture<Void>> others = Stream.of(REFRESH, DETACH, MERGE).map(statement -> CompletableFuture.runAsync(() -> {
            for (int round = 0; round < 15; round++) {
                attempt(statement, Set.of("TRANSACTION_CONFLICT", "DELTA_CLONE_HAS_CHANGES"));
            }
        }, threads)).toList();
        Stream.concat(writers.stream(), others.stream()).forEach(CompletableFuture::join);

        List.of(MERGE, REFRESH, VACUUM).forEach(bench::run);
        assertThat(ids("src").orElseThrow()).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(ids("dev").orElseThrow()).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void withFreeThreadsEveryCloneThatIsMadeIsWhole()
    {
        String clone = "CALL system.shallow_clone(source => 'main.src', target => 'main.%s', version => 1)";
        setUp(List.of(CLONE, clone.formatted("early")));
        // The last three come from a log that is deleted just as the clone opens it
        Set<String> sourceIsGoing = Set.of(
                "DELTA_CLONE_FILE_MISSING",
                "DELTA_CLONE_SOURCE_CHANGED",
                "TABLE_NOT_FOUND",
                "DELTA_CLONE_NOT_A_DELTA_TABLE",
                "DELTA_CLONE_VERSION_NOT_FOUND",
                "DELTA_CLONE_BAD_LOG");
        CompletableFuture<Void> cleanups = CompletableFuture.runAsync(
                () -> List.of("TRUNCATE TABLE src", "DROP TABLE dev", VACUUM, VACUUM, DROP).forEach(bench::run),
                threads);
        Map<String, CompletableFuture<Boolean>> clones = Maps.toMap(
                List.of("c1", "c2", "c3", "c4"),
                name -> CompletableFuture.supplyAsync(() -> attempt(clone.formatted(name), sourceIsGoing), threads));
        cleanups.join();
        assertWholeOrAbsent("early", true);
        clones.forEach((name, made) -> assertWholeOrAbsent(name, made.join()));
    }

    /**
     * @param refusals the codes with which either side may fail for the other's sake
     * @return the endings that were seen
     */
    private Set<Winners> race(
            Racetrack track,
            List<String> setup,
            List<String> first,
            List<String> second,
            Set<String> refusals,
            Consumer<Winners> check)
            throws InterruptedException
    {
        Set<Winners> seen = new HashSet<>();
        track.race(setUp(setup), first, second, (place, ending) -> {
            try {
                Stream.of(ending.first(), ending.second()).flatMap(Optional::stream)
                        .forEach(refusal -> assertThat(refusal.code()).isIn(refusals));
                check.accept(ending.winners());
            }
            catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Held before %s; %s: %s".formatted(place, ending, e.getMessage()), e);
            }
            seen.add(ending.winners());
        });
        return seen;
    }

    /**
     * Starts from a table {@code src} with the ids 1 and 2 in one file, and 3 in another.
     */
    private FolderImage setUp(List<String> more)
    {
        Stream<String> source = Stream.of(
                "CREATE TABLE src WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 2) t(id)",
                "INSERT INTO src VALUES 3");
        return bench.setUp(Stream.concat(source, more.stream()).toList());
    }

    private boolean attempt(String statement, Set<String> refusals)
    {
        Optional<Refusal> refusal = track.attempt(List.of(statement));
        refusal.ifPresent(found -> assertThat(found.code()).as(found.message()).isIn(refusals));
        return refusal.isEmpty();
    }

    private void assertWholeOrAbsent(String table, boolean made)
    {
        assertThat(ids(table)).as(table).isEqualTo(made ? Optional.of(List.of(1, 2, 3)) : Optional.empty());
    }

    private Optional<List<Integer>> ids(String table)
    {
        return bench.read(table).map(Workbench.Table::ids);
    }
}
