package io.deltaclone.operation.clone.faults;

import io.airlift.log.Logger;
import io.deltaclone.operation.clone.faults.Crashes.Crash;
import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.Sampling;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.StorageSpy.Event;
import io.deltaclone.testing.Workbench;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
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
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Fails each statement's calls to storage and the metastore, one at a time. Also kills it at each. A seeded sample by default.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestFaultInjection
{
    private static final Logger log = Logger.get(TestFaultInjection.class);

    private static final int CRASHES_PER_STATEMENT = Integer.getInteger("crashes.perStatement", 1);
    private static final int FAULTS_PER_STATEMENT = Integer.getInteger("faults.perStatement", 2);
    private static final long SEED = Long.getLong("faults.seed", 1);
    private static final int FIRST_CALL = Integer.getInteger("faults.firstCall", 0);
    private static final int LAST_CALL = Integer.getInteger("faults.lastCall", Integer.MAX_VALUE);
    private static final String ONLY = System.getProperty("faults.statements", ".*");

    // One thing at a time, so that every run makes its calls in the same order
    private final Workbench bench = Workbench.start(Map.of("delta.clone.copy-concurrency", "1", "delta.clone.table-concurrency", "1"));
    private final StorageSpy spy = bench.spy();
    private int trials;

    @AfterAll
    void stop()
    {
        bench.close();
    }

    static Stream<Scenario> scenarios()
    {
        return Scenario.all().stream().filter(scenario -> scenario.name().matches(ONLY));
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    @Sampled(oneIn = 8)
    void eachTableIsOldOrNewAndTheStatementCanBeRepeated(Scenario scenario)
    {
        Trial trial = new Trial(scenario);
        List<String> findings = new ArrayList<>();
        List<Fault> faults = sample(trial.calls, new Random(SEED + scenario.name().hashCode()));
        int injected = 0;
        for (Fault fault : faults) {
            String label = "trial " + trials++;
            Fault.Injection injection = fault.new Injection(label);
            try {
                trial.check(fault, label, injection);
            }
            catch (AssertionError | RuntimeException e) {
                findings.add("%s in %s: %s".formatted(fault, injection.victim().map(call -> call.method() + call.subject()).orElse("no call"), e.getMessage()));
            }
            injected += injection.victim().isPresent() ? 1 : 0;
        }
        log.info("%s: %s calls, %s faults injected, %s outcomes", scenario, trial.calls.size(), injected, trial.outcomes.size());
        if (!findings.isEmpty()) {
            fail(String.join("\n", findings));
        }
        // A statement that polls its workers makes fewer calls in one run than in another
        assertThat(injected).as("faults that found their call").isPositive().isGreaterThanOrEqualTo(faults.size() * 3 / 4);
    }

    static Stream<Scenario> tidyScenarios()
    {
        return scenarios().filter(scenario -> !scenario.mayLeaveItsFolder());
    }

    @ParameterizedTest
    @MethodSource("tidyScenarios")
    @Sampled(oneIn = 8)
    void afterACrashUpkeepLeavesNothingUnlisted(Scenario scenario)
            throws IOException
    {
        Crashes crashes = Crashes.of(bench, scenario);
        List<Crash> all = new ArrayList<>(crashes.distinct());
        assertThat(all).as("states that the statement passes through").hasSizeGreaterThan(1);
        Collections.shuffle(all, new Random(SEED + scenario.name().hashCode()));
        List<Crash> sample = all.stream().limit(CRASHES_PER_STATEMENT).toList();
        List<String> findings = new ArrayList<>();
        for (Crash crash : sample) {
            try {
                crashes.check(crash);
            }
            catch (AssertionError | RuntimeException e) {
                findings.add("Killed %s: %s".formatted(crash.place(), e.getMessage()));
            }
        }
        log.info("%s: %s calls, %s crash states, %s checked", scenario, crashes.calls(), all.size(), sample.size());
        if (!findings.isEmpty()) {
            fail(String.join("\n", findings));
        }
    }

    @ParameterizedTest
    @MethodSource("io.deltaclone.operation.clone.faults.KilledMerge#all")
    void aKilledMergeIsFinishedAndNothingIsAppliedTwice(KilledMerge merge)
            throws IOException
    {
        List<Crash> all = Crashes.of(bench, merge.scenario()).distinct();
        List<Crash> aroundCommits = KilledMerge.aroundCommits(all);
        assertThat(aroundCommits).isNotEmpty();
        for (Crash crash : Sampling.isOn() ? aroundCommits : all) {
            assertAll(
                    "Killed " + crash.place(),
                    () -> merge.checkRunAgain(bench, crash),
                    () -> merge.checkRunAgainLater(bench, crash));
        }
    }

    static Stream<Scenario> schemaScenarios()
    {
        return Scenario.all().stream().filter(scenario -> scenario.revertedIn().isPresent());
    }

    @ParameterizedTest
    @MethodSource("schemaScenarios")
    @Sampled(oneIn = 3)
    void aKilledStatementOnASchemaIsFinishedOrTakenBack(Scenario scenario)
            throws IOException
    {
        assumeTrue(scenario.name().matches(ONLY));
        HalfDoneSchema schema = HalfDoneSchema.of(bench, scenario);
        Crashes crashes = Crashes.of(bench, scenario);
        List<Crash> all = crashes.distinct();
        List<Crash> halfDone = all.stream().filter(crash -> schema.isHalfDone(crash.image())).collect(toCollection(ArrayList::new));
        assertThat(halfDone).as("states in which a reader sees a part of it").isNotEmpty();
        if (scenario.commitsTogether()) {
            schema.checkFilesCameFirst(halfDone.getFirst().image(), all.getLast().image());
        }
        Collections.shuffle(halfDone, new Random(SEED));
        List<Crash> sample = Stream.concat(halfDone.stream(), all.stream()).distinct().limit(CRASHES_PER_STATEMENT).toList();
        log.info("%s: %s crash states, %s half done, %s checked", scenario, all.size(), halfDone.size(), sample.size());
        assertAll(sample.stream().map(crash -> () -> assertAll(
                "Killed " + crash.place(),
                () -> schema.checkFinished(crash.image()),
                () -> schema.checkTakenBack(crash.image(), crashes.queryId()))));
    }

    @Test
    void aCloneThatWasKilledAfterItsLastStepIsNotTakenForARival()
    {
        bench.setUp(Scenario.SOURCE);
        String statement = "CALL system.deep_clone('main.src', 'main.dev')";
        AtomicBoolean dead = new AtomicBoolean();
        spy.listen(event -> {
            if (dead.get() || (event.method().equals("createTable") && event.done())) {
                dead.set(true);
                throw new IOException(Fault.MESSAGE);
            }
        });
        assertThatThrownBy(() -> bench.run(statement)).hasMessageContaining(Fault.MESSAGE);

        // The lease is still live when the statement comes again, and lapses while it looks at the entry for the third time
        AtomicInteger looks = new AtomicInteger();
        spy.listen(event -> {
            if (event.method().equals("list") && event.subject().contains("/pending") && !event.done() && looks.incrementAndGet() == 3) {
                Leases.lapse(bench.lake());
            }
        });
        bench.run(statement);
        spy.reset();
        assertThat(bench.rows("SELECT count(*) FROM dev")).containsExactly(List.of(3L));
        assertThatThrownBy(() -> bench.run(statement)).hasMessageContaining("already exists");
    }

    // Writes are few among the calls, and their failures the hardest to get right, so they get half of a sample.
    private static List<Fault> sample(List<Event> calls, Random random)
    {
        List<Fault> faults = new ArrayList<>(Fault.ofEach(calls));
        faults.removeIf(fault -> fault.call() < FIRST_CALL || fault.call() > LAST_CALL);
        Collections.shuffle(faults, random);
        Stream<Fault> ofWrites = faults.stream().filter(fault -> calls.get(fault.call()).isWrite()).limit(FAULTS_PER_STATEMENT / 2);
        return Stream.concat(ofWrites, faults.stream()).distinct().limit(FAULTS_PER_STATEMENT).sorted(comparing(Fault::call)).toList();
    }

    private final class Trial
    {
        private final Scenario scenario;
        private final Observer observer;
        private final Optional<HalfDoneSchema> schema;
        private final FolderImage start;
        private final String statement;
        private final List<Event> calls = new CopyOnWriteArrayList<>();
        private final Set<Object> outcomes = new HashSet<>();
        private final Map<String, Set<String>> before;
        private final Map<String, Set<String>> after;
        private final List<List<Object>> clonesAfter;
        private final List<String> dataFilesAfter;
        private final long claimsAfter;

        Trial(Scenario scenario)
        {
            this.scenario = scenario;
            observer = new Observer(bench, scenario);
            schema = scenario.revertedIn().map(_ -> HalfDoneSchema.of(bench, scenario));
            start = bench.setUp(scenario.setup());
            statement = bench.withIds(scenario.statement());
            before = observer.tables();
            assertThat(attempt("counter", event -> {
                if (!event.done() && event.label().equals("counter")) {
                    calls.add(event);
                }
            })).isEmpty();
            after = observer.tables();
            clonesAfter = clones(scenario);
            dataFilesAfter = observer.foldersOf(observer.dataFiles());
            claimsAfter = observer.claims();
        }

        void check(Fault fault, String label, Fault.Injection injection)
        {
            bench.restore(start);
            Optional<QueryFailedException> failure = attempt(label, injection);
            String told = failure.map(Throwable::getMessage).orElse("");
            failure.ifPresent(e -> {
                assertThat(code(e)).as("the code of: %s", told).startsWith("DELTA_CLONE_");
                assertThat(told).contains(Fault.MESSAGE);
            });
            FolderImage interrupted = bench.image();
            // Most faults leave just what another did. Reading the tables is what takes time, so that is done once for each outcome
            boolean ownsUp = told.matches("(?s).*(was dropped|Everything was cloned|takes that part back).*");
            if (!outcomes.add(List.of(failure.map(e -> code(e) + fault.kind().lasts() + ownsUp), interrupted.outlineSince(start)))) {
                return;
            }
            if (failure.isPresent()) {
                Map<String, Set<String>> now = observer.tables();
                now.forEach((table, state) ->
                        assertThat(state).as("%s after: %s", table, told).isIn(Scenario.oldOrNew(table, before, after)));
                if (!now.equals(before)) {
                    if (scenario.commitsTogether()) {
                        assertThat(code(failure.get())).as("the code, though tables have changed, of: %s", told)
                                .isIn("DELTA_CLONE_INCOMPLETE", "DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN");
                    }
                    observer.checkProtected(now);
                    schema.ifPresent(found -> found.checkTakenBack(interrupted, failure.get().getQueryId().toString()));
                    bench.restore(interrupted);
                }
                repeat(fault, failure.get(), now);
            }
            if (failure.isEmpty() && scenario.copiesWhatItCannotRead()) {
                // Only the folders of the clone's files may differ
                Map<String, Set<String>> now = observer.tables();
                assertThat(now.toString().replace("/src[", "/dev[")).isEqualTo(after.toString().replace("/src[", "/dev["));
                observer.checkProtected(now);
                return;
            }
            assertThat(observer.tables()).as("the tables in the end, after: %s", told).isEqualTo(after);
            assertThat(clones(scenario)).as("system.clones in the end, after: %s", told).isEqualTo(clonesAfter);
            if (scenario.isDrop()) {
                // Where the registry can't be read, all files are kept for now
                bench.run("CALL system.maintain_clones()");
            }
            // A DROP may leave files if it says so. What a failed write leaves is vacuum's
            if (!told.matches("(?s).*(files remain in|None of its files has been deleted).*")
                    && !(failure.isPresent() && (scenario.leavesOrphansToVacuum() || scenario.mayLeaveItsFolder()))) {
                assertThat(observer.foldersOf(observer.dataFiles())).as("the data files in the end, after: %s", told)
                        .isEqualTo(dataFilesAfter);
            }
            observer.checkProtected(after);
        }

        private void repeat(Fault fault, QueryFailedException failure, Map<String, Set<String>> now)
        {
            boolean hadEffect = !now.equals(before);
            if (hadEffect && scenario.doublesItsRowsIfRepeated()) {
                // Its error must say to look first
                assertThat(code(failure)).isEqualTo("DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN");
                return;
            }
            if (hadEffect || scenario.waitsForItsEarlierRun()) {
                Leases.lapse(bench.lake());
            }
            // Any statement would just wait out the lease of a dead cleanup
            Leases.lapse(bench.lake().folder().resolve("registry/cleanups"));
            Optional<QueryFailedException> again = attempt("again", _ -> {});
            if (again.isEmpty() || (failure.getMessage().startsWith("Everything was cloned") && code(again.get()).equals("TABLE_ALREADY_EXISTS"))) {
                return;
            }
            if (scenario.answerWhenNothingIsLeft().isPresent()) {
                assertThat(again.get()).hasMessageContaining(scenario.answerWhenNothingIsLeft().get());
                assertThat(observer.claims()).as("the claims, after: %s", failure.getMessage()).isEqualTo(claimsAfter);
                return;
            }
            // Then the first error must own up
            assertThat(hadEffect && scenario.cannotKnowItsOwnWork())
                    .as("may fail again, with: %s, after: %s", again.get().getMessage(), failure.getMessage())
                    .isTrue();
            assertThat(code(again.get())).matches("(TABLE_|BRANCH_)?(NOT_FOUND|ALREADY_EXISTS)");
            if (!failure.getMessage().contains("was dropped")) {
                assertThat(code(failure)).as("the code of: %s", failure.getMessage()).isEqualTo("DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN");
                assertThat(fault.kind().lasts()).as("a single fault is settled: %s", failure.getMessage()).isTrue();
            }
            if (!now.equals(after)) {
                // A rename that was cut off between its two steps
                Matcher remedy = Pattern.compile("DROP TABLE \\S+").matcher(failure.getMessage());
                assertThat(remedy.find()).as("a remedy in: %s", failure.getMessage()).isTrue();
                bench.run(remedy.group());
            }
        }

        private Optional<QueryFailedException> attempt(String label, StorageSpy.Listener listener)
        {
            bench.run("CALL system.flush_metadata_cache()");
            spy.listen(listener);
            try {
                bench.run(label, statement);
                return Optional.empty();
            }
            catch (QueryFailedException e) {
                return Optional.of(e);
            }
            finally {
                spy.reset();
            }
        }
    }

    private List<List<Object>> clones(Scenario scenario)
    {
        String versions = scenario.mayEndAtOtherVersions() ? "" : ", source_version, versions_behind";
        return bench.rows("SELECT schema_name, table_name, kind, status%s FROM system.clones".formatted(versions));
    }

    private String code(QueryFailedException failure)
    {
        return bench.code(failure);
    }
}
