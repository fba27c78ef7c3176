package io.deltaclone.operation.clone.races;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.deltaclone.operation.clone.races.Interleavings.Outcome;
import io.deltaclone.operation.clone.races.Interleavings.Side;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.StorageSpy;
import io.trino.spi.ErrorCodeSupplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HAS_CHANGES;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INCOMPLETE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_VERSION_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestRaces
{
    private static final String CLONE = "CALL system.shallow_clone('@.src', '@.dev')";
    private static final String VACUUM = "CALL system.vacuum('@', 'src', '0s')";
    private static final String DROP = "DROP TABLE src";
    private static final String RENAME = "ALTER TABLE src RENAME TO backup";
    private static final String REFRESH = "CALL system.refresh_clone('@.dev')";
    private static final String DETACH = "ALTER TABLE dev EXECUTE detach";
    private static final String MERGE = "CALL system.publish_clone('@.dev', true)";
    private static final String ADD_4 = "CALL system.deep_clone(source => 'main.template_with_4', target => '@.%s', mode => 'replace')";
    private static final Set<String> WRITES = Set.of("copy", "publish", "publishIfAbsent", "delete", "deleteFolder", "createTable", "replaceTable", "dropTable");
    private static final Outcome BOTH = new Outcome(true, true);
    private static final Outcome HELD_ONLY = new Outcome(true, false);
    private static final Outcome RIVAL_ONLY = new Outcome(false, true);

    private final StorageSpy spy = new StorageSpy();
    private final Lake lake = Lake.builder().module(spy).catalogProperty("delta.vacuum.min-retention", "0s").build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Interleavings atWrites = new Interleavings(lake, spy, threads, WRITES);
    private final Interleavings atWritesAndListings = new Interleavings(lake, spy, threads, Sets.union(WRITES, Set.of("list")));

    @BeforeAll
    void createTemplates()
    {
        Race.createTemplates(lake);
    }

    @AfterAll
    void stop()
    {
        threads.shutdownNow();
        lake.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"shallow", "deep"})
    void aCloneAgainstVacuum(String depth)
    {
        Side clone = Side.of("CALL system.%s_clone(source => '@.src', target => '@.dev', version => 0)".formatted(depth)).orRefusedWith(DELTA_CLONE_FILE_MISSING);
        assertThat(atWritesAndListings.tryAll(List.of("TRUNCATE TABLE src"), clone, Side.of(VACUUM), (race, outcome) -> assertWholeOrAbsent(race, "dev", outcome.heldWon())))
                .containsExactlyInAnyOrder(BOTH, RIVAL_ONLY);
    }

    @Test
    void aVacuumAgainstAClone()
    {
        Side clone = Side.of("CALL system.shallow_clone(source => '@.src', target => '@.dev', version => 0)").orRefusedWith(DELTA_CLONE_FILE_MISSING);
        assertThat(atWritesAndListings.tryAll(List.of("TRUNCATE TABLE src"), Side.of(VACUUM), clone, (race, outcome) -> assertWholeOrAbsent(race, "dev", outcome.rivalWon())))
                .containsExactlyInAnyOrder(BOTH, HELD_ONLY);
    }

    @Test
    void aCloneAgainstDrop()
    {
        Side clone = Side.of(CLONE).orRefusedWith(TABLE_NOT_FOUND, DELTA_CLONE_SOURCE_CHANGED);
        assertThat(atWritesAndListings.tryAll(List.of(), clone, Side.of(DROP), (race, outcome) -> assertWholeOrAbsent(race, "dev", outcome.heldWon()))).containsExactlyInAnyOrder(BOTH, RIVAL_ONLY);
        assertThat(atWritesAndListings.tryAll(List.of(), Side.of(DROP), clone, (race, outcome) -> assertWholeOrAbsent(race, "dev", outcome.rivalWon()))).containsExactlyInAnyOrder(BOTH, HELD_ONLY);
    }

    private static void assertWholeOrAbsent(Race race, String table, boolean made)
    {
        if (made) {
            assertThat(race.ids(table)).containsExactly(1, 2, 3);
        }
        else {
            assertThat(race.exists(table)).isFalse();
        }
    }

    @Test
    void aDropAgainstASwapOfNames()
    {
        List<String> setUp = List.of("CALL system.deep_clone('main.template_with_4', '@.next')");
        Side drop = Side.of(DROP).orRefusedWith(TRANSACTION_CONFLICT);
        Side swap = Side.of(RENAME, "ALTER TABLE next RENAME TO src").orRefusedWith(TABLE_NOT_FOUND, NOT_FOUND);
        assertThat(atWrites.tryAll(setUp, drop, swap, (race, outcome) -> {
            assertWholeOrAbsent(race, "backup", outcome.rivalWon());
            assertThat(race.ids(outcome.rivalWon() ? "src" : "next")).containsExactly(1, 2, 3, 4);
        })).containsExactlyInAnyOrder(HELD_ONLY, RIVAL_ONLY);
    }

    @Test
    void aDropAgainstAViewThatTakesTheName()
    {
        Side drop = Side.of(DROP).orRefusedWith(TRANSACTION_CONFLICT);
        Side swap = Side.of(RENAME, "CREATE VIEW src AS SELECT 1 id").orRefusedWith(TABLE_NOT_FOUND, NOT_FOUND);
        assertThat(atWrites.tryAll(List.of(), drop, swap, (race, outcome) -> assertWholeOrAbsent(race, "backup", outcome.rivalWon()))).containsExactlyInAnyOrder(HELD_ONLY, RIVAL_ONLY);
    }

    @Test
    void aDropWhoseMetastoreCallFailsAgainstARename()
    {
        Side drop = Side.of(DROP).orRefusedWith(DELTA_CLONE_METASTORE_ERROR);
        assertThat(new Interleavings(lake, spy, threads, Set.of("dropTable"), true).tryAll(List.of(), drop, Side.of(RENAME), (race, _) -> assertWholeOrAbsent(race, "backup", true))).containsExactly(RIVAL_ONLY);
    }

    @Test
    void aRenameAgainstADrop()
    {
        Side rename = Side.of(RENAME).orRefusedWith(NOT_FOUND);
        Side drop = Side.of(DROP).orRefusedWith(TABLE_NOT_FOUND, NOT_FOUND);
        assertThat(atWrites.tryAll(List.of(), rename, drop, (race, outcome) -> assertWholeOrAbsent(race, "backup", outcome.heldWon()))).containsExactlyInAnyOrder(HELD_ONLY, RIVAL_ONLY);
    }

    @Test
    void twoRenamesLeaveOneName()
    {
        Side rename = Side.of(RENAME).orRefusedWith(NOT_FOUND);
        Side rival = Side.of("ALTER TABLE src RENAME TO other").orRefusedWith(TABLE_NOT_FOUND, NOT_FOUND, DELTA_CLONE_INCOMPLETE);
        assertThat(atWrites.tryAll(List.of(), rename, rival, (race, outcome) -> {
            assertWholeOrAbsent(race, "backup", outcome.heldWon());
            assertWholeOrAbsent(race, "other", outcome.rivalWon());
        })).containsExactlyInAnyOrder(HELD_ONLY, RIVAL_ONLY);
    }

    @Test
    void aRenameThatWasCutOffMustBeFinishedFirst()
    {
        Race race = new Race(lake).setUp(List.of());
        spy.listen(event -> {
            if (!event.done() && event.method().equals("dropTable")) {
                throw new IOException("injected fault");
            }
        });
        try {
            assertThat(race.attempt(List.of(RENAME), List.of(DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN))).isFalse();
        }
        finally {
            spy.reset();
        }
        for (String name : List.of("src", "backup")) {
            assertThat(race.attempt(List.of("ALTER TABLE %s RENAME TO other".formatted(name)), List.of(DELTA_CLONE_INCOMPLETE))).isFalse();
        }
        race.run(List.of(DROP, "ALTER TABLE backup RENAME TO other"));
        assertWholeOrAbsent(race, "other", true);
    }

    @Test
    void aRenameDoesNotWaitForVacuum()
    {
        Race race = new Race(lake).setUp(List.of("TRUNCATE TABLE src"));
        AtomicBoolean renamed = new AtomicBoolean();
        spy.listen(event -> {
            if (event.done() && event.method().equals("publish") && event.subject().contains("/cleanups/") && !renamed.getAndSet(true)) {
                race.run(List.of(RENAME));
            }
        });
        try {
            race.run(List.of(VACUUM));
        }
        finally {
            spy.reset();
        }
        assertThat(race.exists("backup")).isTrue();
    }

    @Test
    void aRefreshNeverDiscardsAWrite()
    {
        Side refresh = Side.of(REFRESH).orRefusedWith(TRANSACTION_CONFLICT, DELTA_CLONE_HAS_CHANGES);
        assertThat(atWrites.tryAll(List.of(CLONE, ADD_4.formatted("src")), refresh, Side.of("INSERT INTO dev VALUES 5"), (race, outcome) ->
                assertThat(race.ids("dev")).isEqualTo(outcome.heldWon() ? List.of(1, 2, 3, 4, 5) : List.of(1, 2, 3, 5))))
                .containsExactlyInAnyOrder(BOTH, RIVAL_ONLY);
    }

    @Test
    void aDetachAgainstADelete()
    {
        Side delete = Side.of("DELETE FROM dev WHERE id = 1");
        assertThat(atWrites.tryAll(List.of(CLONE), Side.of(DETACH), delete, (race, _) -> {
            race.run(List.of("TRUNCATE TABLE src", "CALL system.vacuum('@', 'src', '0s', 'break')"));
            assertThat(race.ids("dev")).containsExactly(2, 3);
        })).containsExactly(BOTH);
    }

    @Test
    void aDeleteNeverBringsBackABorrowedFile()
    {
        Side delete = Side.of("DELETE FROM dev WHERE id = 1").orRefusedWith(TRANSACTION_CONFLICT, DELTA_CLONE_FILE_MISSING);
        assertThat(atWrites.tryAll(List.of(CLONE), delete, Side.of(DETACH, DROP), (race, outcome) ->
                assertThat(race.ids("dev")).isEqualTo(outcome.heldWon() ? List.of(2, 3) : List.of(1, 2, 3))))
                .contains(RIVAL_ONLY);
    }

    @Test
    void aPublishAgainstADeleteFromTheSameFile()
    {
        Side publish = Side.of(MERGE).orRefusedWith(DELTA_CLONE_PUBLISH_CONFLICT);
        assertThat(atWrites.tryAll(List.of(CLONE, "DELETE FROM dev WHERE id = 1"), publish, Side.of("DELETE FROM src WHERE id = 2"), (race, outcome) ->
                assertThat(race.ids("src")).isEqualTo(outcome.heldWon() ? List.of(3) : List.of(1, 3))))
                .containsExactlyInAnyOrder(BOTH, RIVAL_ONLY);
    }

    @Test
    void aPublishAgainstAWriteToTheCloneAndASecondPublish()
    {
        assertThat(atWrites.tryAll(List.of(CLONE, "INSERT INTO dev VALUES 4"), Side.of(MERGE), Side.of("INSERT INTO dev VALUES 5", MERGE, VACUUM), (race, _) -> {
            race.run(List.of(MERGE));
            assertThat(race.ids("src")).containsExactly(1, 2, 3, 4, 5);
        })).containsExactly(BOTH);
    }

    @Test
    void withFreeThreadsEveryAcknowledgedRowArrivesOnce()
    {
        Race race = new Race(lake).setUp(List.of(CLONE));
        List<Object> expected = new CopyOnWriteArrayList<>(List.of(1, 2, 3));
        List<CompletableFuture<Void>> writers = Stream.of("src", "dev").map(table -> CompletableFuture.runAsync(() -> {
            for (int id : table.equals("src") ? List.of(10, 11, 12, 13, 14) : List.of(20, 21, 22, 23, 24)) {
                while (!race.attempt(List.of("INSERT INTO %s VALUES %s".formatted(table, id)), List.of(TRANSACTION_CONFLICT))) {
                    Thread.onSpinWait();
                }
                expected.add(id);
            }
        }, threads)).toList();
        List<CompletableFuture<Void>> others = Stream.of(REFRESH, DETACH, MERGE).map(statement -> CompletableFuture.runAsync(() -> {
            for (int round = 0; round < 15; round++) {
                race.attempt(List.of(statement), List.of(TRANSACTION_CONFLICT, DELTA_CLONE_HAS_CHANGES));
            }
        }, threads)).toList();
        Stream.concat(writers.stream(), others.stream()).forEach(CompletableFuture::join);

        race.run(List.of(MERGE, REFRESH, VACUUM));
        assertThat(race.ids("src")).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(race.ids("dev")).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void withFreeThreadsEveryCloneThatIsMadeIsWhole()
    {
        Race race = new Race(lake).setUp(List.of(CLONE));
        // The last three come from a log that is deleted just as the clone opens it
        List<ErrorCodeSupplier> sourceIsGoing = List.of(
                DELTA_CLONE_FILE_MISSING, DELTA_CLONE_SOURCE_CHANGED, TABLE_NOT_FOUND, DELTA_CLONE_NOT_A_DELTA_TABLE, DELTA_CLONE_VERSION_NOT_FOUND, DELTA_CLONE_BAD_LOG);
        race.run(List.of("CALL system.shallow_clone(source => '@.src', target => '@.early', version => 0)"));
        CompletableFuture<Void> cleanups = CompletableFuture.runAsync(() -> race.run(List.of("TRUNCATE TABLE src", "DROP TABLE dev", VACUUM, VACUUM, DROP)), threads);
        Map<String, CompletableFuture<Boolean>> clones = Maps.toMap(List.of("c1", "c2", "c3", "c4"), name -> CompletableFuture.supplyAsync(
                () -> race.attempt(List.of("CALL system.shallow_clone(source => '@.src', target => '@.%s', version => 0)".formatted(name)), sourceIsGoing),
                threads));
        cleanups.join();
        assertThat(race.ids("early")).containsExactly(1, 2, 3);
        clones.forEach((name, made) -> assertThat(made.join() ? race.ids(name).equals(List.of(1, 2, 3)) : !race.exists(name)).as(name).isTrue());
    }
}
