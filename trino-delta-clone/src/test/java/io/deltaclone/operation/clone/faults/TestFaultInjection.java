package io.deltaclone.operation.clone.faults;

import com.google.common.collect.Maps;
import com.google.inject.Provider;
import com.google.inject.util.Modules;
import io.airlift.log.Logger;
import io.deltaclone.protect.CleanupMarker;
import io.deltaclone.protect.Registries;
import io.deltaclone.protect.Registry;
import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.FrugalClient;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.StorageSpy.Event;
import io.deltaclone.testing.TableScanner;
import io.trino.Session;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.spi.security.Identity;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Fails each statement's calls to storage and the metastore, one at a time. A seeded sample by default; {@code -Dfaults.perStatement} sets its size.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
final class TestFaultInjection
{
    private static final int FAULTS_PER_STATEMENT = Integer.getInteger("faults.perStatement", 4);
    private static final long SEED = Long.getLong("faults.seed", 1);
    private static final String ONLY = System.getProperty("faults.statements", ".*");

    private final StorageSpy spy = new StorageSpy();
    private Provider<Registries> registries;
    private final Lake lake = Lake.builder()
            .module(Modules.combine(spy, binder -> registries = binder.getProvider(Registries.class)))
            .catalogProperty("delta.vacuum.min-retention", "0s")
            // So that every run makes its calls in the same order
            .catalogProperty("delta.clone.copy-concurrency", "1")
            .catalogProperty("delta.clone.table-concurrency", "1")
            .build();
    private FolderImage fixture;
    private int users;

    @BeforeAll
    void createSource()
            throws IOException
    {
        run("user", "CREATE TABLE src WITH (deletion_vectors_enabled = true, checkpoint_interval = 2) AS SELECT * FROM (VALUES 1, 2) t(id)");
        run("user", "INSERT INTO src VALUES 3, 4");
        run("user", "DELETE FROM src WHERE id = 2");
        lake.inIceberg(lake.runner().getDefaultSession());
        fixture = new FolderImage(lake.folder());
    }

    @AfterAll
    void stop()
    {
        lake.close();
    }

    static Stream<Scenario> scenarios()
    {
        return Scenario.all().stream().filter(scenario -> scenario.name().matches(ONLY));
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void eachTableIsOldOrNewAndTheStatementCanBeRepeated(Scenario scenario)
            throws IOException
    {
        fixture.restore();
        scenario.setup().forEach(statement -> run("user", statement));
        Trial trial = new Trial(scenario);
        List<String> findings = new ArrayList<>();
        List<Fault> faults = sample(trial.calls, new Random(SEED + scenario.name().hashCode()));
        int injected = 0;
        for (Fault fault : faults) {
            String user = "user%05d".formatted(users++);
            Fault.Injection injection = fault.new Injection(user);
            try {
                trial.check(fault, user, injection);
            }
            catch (AssertionError | QueryFailedException e) {
                findings.add("%s in %s: %s".formatted(fault, injection.victim().map(call -> call.method() + call.subject()).orElse("no call"), e.getMessage()));
            }
            injected += injection.victim().isPresent() ? 1 : 0;
        }
        Logger.get(getClass()).info("%s: %s calls, %s faults injected, %s outcomes", scenario, trial.calls.size(), injected, trial.outcomes.size());
        if (!findings.isEmpty()) {
            fail(String.join("\n", findings));
        }
        assertThat(injected).as("faults that found their call").isGreaterThanOrEqualTo(Math.ceilDiv(faults.size() * 3, 4));
    }

    @Test
    void aCloneThatWasKilledAfterItsLastStepIsNotTakenForARival()
            throws IOException
    {
        fixture.restore();
        String statement = "CALL system.deep_clone('main.src', 'main.dev')";
        AtomicBoolean dead = new AtomicBoolean();
        spy.listen(event -> {
            if (dead.get() || (event.method().equals("createTable") && event.done())) {
                dead.set(true);
                throw new IOException(Fault.MESSAGE);
            }
        });
        assertThatThrownBy(() -> run("user", statement)).hasMessageContaining(Fault.MESSAGE);

        // The lease is still live when the statement comes again, and lapses while it looks at the entry for the third time
        AtomicInteger looks = new AtomicInteger();
        spy.listen(event -> {
            if (event.method().equals("list") && event.subject().contains("/pending") && !event.done() && looks.incrementAndGet() == 3) {
                lapseLeases();
            }
        });
        run("user", statement);
        spy.reset();
        assertThat(rows("SELECT count(*) FROM dev")).containsExactly(List.of(3L));
        assertThatThrownBy(() -> run("user", statement)).hasMessageContaining("already exists");
    }

    // Writes are few among the calls, and their failures the hardest to get right, so they get half of a sample.
    private static List<Fault> sample(List<Event> calls, Random random)
    {
        List<Fault> faults = new ArrayList<>(Fault.ofEach(calls));
        Collections.shuffle(faults, random);
        Stream<Fault> ofWrites = faults.stream().filter(fault -> Fault.isWrite(calls.get(fault.call()))).limit(FAULTS_PER_STATEMENT / 2);
        return Stream.concat(ofWrites, faults.stream()).distinct().limit(FAULTS_PER_STATEMENT).sorted(comparing(Fault::call)).toList();
    }

    private final class Trial
    {
        private final Scenario scenario;
        private final FolderImage start = new FolderImage(lake.folder());
        private final List<Event> calls = new CopyOnWriteArrayList<>();
        private final Set<Object> outcomes = new HashSet<>();
        private final Map<String, Set<String>> before;
        private final Map<String, Set<String>> after;
        private final List<List<Object>> clonesAfter;
        private final List<String> dataFilesAfter;

        Trial(Scenario scenario)
                throws IOException
        {
            this.scenario = scenario;
            before = read(scenario.tables());
            assertThat(attempt("counter", event -> {
                if (!event.done() && event.user().equals("counter")) {
                    calls.add(event);
                }
            })).isEmpty();
            after = read(scenario.tables());
            clonesAfter = clones(scenario);
            dataFilesAfter = dataFiles();
        }

        void check(Fault fault, String user, Fault.Injection injection)
                throws IOException
        {
            start.restore();
            Optional<QueryFailedException> failure = attempt(user, injection);
            String told = failure.map(Throwable::getMessage).orElse("");
            failure.ifPresent(e -> {
                assertThat(code(e)).as("the code of: %s", told).startsWith("DELTA_CLONE_");
                assertThat(told).contains(Fault.MESSAGE);
            });
            FolderImage interrupted = new FolderImage(lake.folder());
            // Most faults leave just what another did. Reading the tables is what takes time, so that is done once for each outcome
            if (!outcomes.add(List.of(failure.map(e -> code(e) + fault.kind().lasts() + told.matches("(?s).*(was dropped|Everything was cloned).*")), interrupted.outline()))) {
                return;
            }
            if (failure.isPresent()) {
                Map<String, Set<String>> now = read(scenario.tables());
                now.forEach((table, state) -> assertThat(state).as("%s after: %s", table, told).isIn(before.get(table), after.get(table)));
                if (!now.equals(before)) {
                    checkProtected(now);
                    interrupted.restore();
                }
                repeat(fault, user, failure.get(), now);
            }
            assertThat(read(scenario.tables())).as("the tables in the end, after: %s", told).isEqualTo(after);
            assertThat(clones(scenario)).as("system.clones in the end, after: %s", told).isEqualTo(clonesAfter);
            if (scenario.name().startsWith("DROP")) {
                // Where the registry can't be read, all files are kept for now
                run(user, "CALL system.maintain_clones()");
            }
            // A DROP may leave files if it says so. What a failed write leaves is vacuum's
            if (!told.matches("(?s).*(files remain in|None of its files has been deleted).*") && !(failure.isPresent() && scenario.name().matches("optimize|UPDATE"))) {
                assertThat(dataFiles()).as("the data files in the end, after: %s", told).isEqualTo(dataFilesAfter);
            }
            checkProtected(after);
        }

        private void repeat(Fault fault, String user, QueryFailedException failure, Map<String, Set<String>> now)
        {
            boolean hadEffect = !now.equals(before);
            if (hadEffect || scenario.name().matches("(DROP|rename).*")) {
                // These wait to see whether the first run is still alive
                lapseLeases();
            }
            Optional<QueryFailedException> again = attempt(user, _ -> {});
            if (again.isEmpty() || (failure.getMessage().startsWith("Everything was cloned") && code(again.get()).equals("TABLE_ALREADY_EXISTS"))) {
                return;
            }
            // These leave no record by which to know their own work, and for most the engine looks up the names first. So the first error must own up
            assertThat(hadEffect && scenario.name().matches("(DROP|rename|register|unregister).*"))
                    .as("may fail again, with: %s, after: %s", again.get().getMessage(), failure.getMessage())
                    .isTrue();
            assertThat(code(again.get())).matches("(TABLE_)?(NOT_FOUND|ALREADY_EXISTS)");
            if (!failure.getMessage().contains("was dropped")) {
                assertThat(code(failure)).as("the code of: %s", failure.getMessage()).isEqualTo("DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN");
                assertThat(fault.kind().lasts()).as("a single fault is settled: %s", failure.getMessage()).isTrue();
            }
            if (!now.equals(after)) {
                // A rename that was cut off between its two steps
                Matcher remedy = Pattern.compile("DROP TABLE \\S+").matcher(failure.getMessage());
                assertThat(remedy.find()).as("a remedy in: %s", failure.getMessage()).isTrue();
                run(user, remedy.group());
            }
        }

        private void checkProtected(Map<String, Set<String>> state)
        {
            List<String> others = scenario.tables().stream().filter(table -> !scenario.lenders().contains(table) && !state.get(table).isEmpty()).toList();
            lapseLeases();
            scenario.lenders().forEach(lender -> run("user", "DROP TABLE IF EXISTS " + lender));
            assertThat(read(others)).as("once the lenders are dropped").isEqualTo(Maps.filterKeys(state, others::contains));
        }

        private Optional<QueryFailedException> attempt(String user, StorageSpy.Listener listener)
        {
            run(user, "CALL system.flush_metadata_cache()");
            spy.listen(listener);
            try {
                run(user, scenario.statement());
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

    /**
     * For each table its files, each as its folder and ids. None for a table that does not exist.
     */
    private Map<String, Set<String>> read(List<String> tables)
    {
        Map<String, Set<String>> states = new TreeMap<>();
        for (String table : tables) {
            Set<String> state = new TreeSet<>();
            idsAndPaths(table).ifPresent(result -> {
                Map<Object, Set<Object>> files = new HashMap<>();
                result.forEach(row -> files.computeIfAbsent(row.getField(1), _ -> new TreeSet<>()).add(row.getField(0)));
                files.forEach((file, ids) -> state.add(folderOf(file.toString()) + ids));
                state.add(result.getRowCount() + " rows");
            });
            states.put(table, state);
        }
        return states;
    }

    private Optional<MaterializedResult> idsAndPaths(String table)
    {
        if (!table.contains(".")) {
            return new TableScanner(lake.runner(), lake.runner().getDefaultSession()).scanColumns(table, column -> column.getName().matches("id|\\$path"));
        }
        try {
            return Optional.of(run("user", "SELECT id, %s FROM %s".formatted(table.endsWith(".ids") ? "'view'" : "\"$path\"", table)));
        }
        catch (QueryFailedException e) {
            // A view may be there before its table
            assertThat(code(e)).as(e.getMessage()).isIn("TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND", "INVALID_VIEW");
            return Optional.empty();
        }
    }

    private List<List<Object>> clones(Scenario scenario)
    {
        // A publish stands once the source has its mark, whatever the clone has recorded; a DROP may leave a log that can still be counted
        String versions = scenario.name().matches("(publish|DROP).*") ? "" : ", source_version, versions_behind";
        return rows("SELECT schema_name, table_name, kind, status%s FROM system.clones".formatted(versions));
    }

    private List<String> dataFiles()
            throws IOException
    {
        return new FolderImage(lake.folder()).files().stream()
                .map(Path::toString)
                .filter(file -> file.matches(".*\\.(parquet|bin)") && !file.matches(".*/(_delta_log|_change_data)/.*"))
                .map(this::folderOf)
                .sorted()
                .toList();
    }

    private String folderOf(String file)
    {
        return file.replaceFirst(".*" + lake.folder().getFileName() + "/", "").replaceFirst("/[^/]*$", "").replaceAll("-\\p{XDigit}{32}", "");
    }

    /**
     * As if the server had been down for longer than a lease lasts.
     */
    private void lapseLeases()
    {
        Registry registry = registries.get().own(ConnectorIdentity.ofUser("user"));
        registry.pending().all().forEach((key, pending) -> registry.pending().put(key, pending.until(Instant.EPOCH)));
        registry.markers().all().forEach((key, marker) -> registry.markers().put(key, new CleanupMarker(marker.folder(), marker.changesName(), Instant.EPOCH)));
    }

    private List<List<Object>> rows(String query)
    {
        return run("user", query).getMaterializedRows().stream().map(MaterializedRow::getFields).toList();
    }

    private MaterializedResult run(String user, String statement)
    {
        Session session = Session.builder(lake.runner().getDefaultSession())
                .setIdentity(Identity.ofUser(user))
                .setOriginalIdentity(Identity.ofUser(user))
                .build();
        return new FrugalClient(lake, session).execute(statement.replace("LOCATION", "file://" + lake.folder().resolve("external")));
    }

    private String code(QueryFailedException failure)
    {
        return lake.errorCode(failure).getName();
    }
}
