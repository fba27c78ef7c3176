package io.deltaclone.operation.clone.races;

import io.airlift.log.Logger;
import io.deltaclone.operation.clone.races.PairRace.Report;
import io.deltaclone.testing.Sampling;
import io.deltaclone.testing.Workbench;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Races {@code publish_schema} and its revert against each of their rivals, in both orders. A seeded sample by default.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
@Tag("slow")
final class TestSchemaRaces
{
    private static final Logger log = Logger.get(TestSchemaRaces.class);

    private static final int PAIRS = Integer.getInteger("races.pairs", Sampling.size(1, 12));
    private static final long SEED = Long.getLong("races.seed", 1);
    private static final String ONLY = System.getProperty("races.only", ".*");
    // dbt renames all the time, and a publish that took a rename for a DROP would prune the source's table
    private static final List<List<SchemaStatement>> ALWAYS = List.of(
            List.of(SchemaStatement.PUBLISH, SchemaStatement.RENAME_REBUILT),
            List.of(SchemaStatement.RENAME_REBUILT, SchemaStatement.PUBLISH));

    // One table at a time, so that every run makes its calls in the same order
    private final Workbench bench = Workbench.start(Map.of("delta.clone.cleanup-wait", "30s", "delta.clone.table-concurrency", "1"));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Racetrack track = new Racetrack(bench, threads, Boolean.getBoolean("races.everyPoint"), _ -> {});

    @AfterAll
    void stop()
    {
        threads.shutdownNow();
        bench.close();
    }

    static Stream<Arguments> pairs()
    {
        List<List<SchemaStatement>> all = Stream.of(SchemaStatement.values())
                .flatMap(one -> one.rivals().stream().flatMap(other -> Stream.of(List.of(one, other), List.of(other, one))))
                .distinct()
                .collect(toCollection(ArrayList::new));
        Collections.shuffle(all, new Random(SEED));
        return Stream.concat(ALWAYS.stream(), all.stream())
                .distinct()
                .filter(pair -> (pair.getFirst() + "," + pair.getLast()).matches(ONLY))
                .limit(ALWAYS.size() + PAIRS)
                .map(pair -> Arguments.of(pair.toArray()));
    }

    @ParameterizedTest(name = "{0},{1}", allowZeroInvocations = true)
    @MethodSource("pairs")
    void noCommittedRowIsLostOrDoubled(SchemaStatement first, SchemaStatement second)
            throws InterruptedException
    {
        Report report = new SchemaRace(track, first, second).run();
        log.info("%s,%s: %s trials, %s outcomes", first, second, report.trials(), report.outcomes().size());
        assertThat(report.findings()).isEmpty();
        assertThat(report.trials()).isPositive();
    }
}
