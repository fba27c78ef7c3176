package io.deltaclone.operation.clone;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampled;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.StorageSpy.Event;
import io.trino.Session;
import io.trino.plugin.exchange.filesystem.FileSystemExchangePlugin;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * The EXECUTE forms, on a coordinator that does no work and two workers.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
@Sampled(oneIn = 2)
final class TestExecuteForms
{
    private static final int FILES = 40;

    private final StorageSpy spy = new StorageSpy();
    private final Lake lake = cluster(spy);
    private final String coordinator = lake.runner().getCoordinator().getCurrentNode().getNodeIdentifier();
    private final ExecutorService background = Executors.newCachedThreadPool();
    private Session session;

    private static Lake cluster(StorageSpy spy)
    {
        Lake lake = Lake.builder().workers(2).module(spy)
                .catalogProperty("delta.clone.copy-concurrency", "2")
                .catalog("far", Map.of("delta.clone.accept-from", "lake"))
                .serverProperty("retry-initial-delay", "10ms")
                .serverProperty("retry-max-delay", "10ms")
                .serverProperty("query.remote-task.max-error-duration", "2s")
                .runner(runner -> runner.addCoordinatorProperty("node-scheduler.include-coordinator", "false"))
                .build();
        lake.runner().installPlugin(new FileSystemExchangePlugin());
        lake.runner().loadExchangeManager("filesystem", Map.of("exchange.base-directories", lake.folder().resolve("exchange").toString()));
        return lake;
    }

    @BeforeEach
    void newSource()
    {
        spy.reset();
        session = lake.newSchema();
        run(source());
    }

    @AfterAll
    void stop()
    {
        background.shutdownNow();
        lake.close();
    }

    @Test
    void theWorkersCopyAndTheResultHasSparksMetrics()
    {
        run("CREATE SCHEMA far.$");
        long bytes = (long) value("SELECT sum(\"$file_size\") FROM src");
        Set<String> nodes = nodesThat(event -> event.method().equals("copy"));

        assertThat(metrics("ALTER TABLE src EXECUTE deep_clone(target => 'far.$.copy', properties => MAP(ARRAY['a'], ARRAY['b']))"))
                .containsExactly(
                        entry("source_table_size", bytes),
                        entry("source_num_of_files", (long) FILES),
                        entry("num_removed_files", 0L),
                        entry("num_copied_files", (long) FILES),
                        entry("removed_files_size", 0L),
                        entry("copied_files_size", bytes));
        assertThat(nodes).hasSize(2).doesNotContain(coordinator);
        assertThat(value("SELECT value FROM far.$.\"copy$properties\" WHERE key = 'a'")).isEqualTo("b");
        run("DROP TABLE src");
        assertThat(value("SELECT count(v) FROM far.$.copy")).isEqualTo((long) FILES);
        assertThat(lake.folder().resolve("registry/reports")).isEmptyDirectory();
    }

    @Test
    void eachFormDoesWhatItsCallDoes()
    {
        assertThat(metrics("ALTER TABLE src EXECUTE shallow_clone('dev')")).containsEntry("num_copied_files", 0L);
        run("ALTER TABLE src EXECUTE deep_clone(target => 'copy', mode => 'if_not_exists')");
        run("UPDATE dev SET v = 'new' WHERE id <= 10");
        assertThat(metrics("ALTER TABLE dev EXECUTE publish")).contains(entry("num_added_files", 10L), entry("num_removed_files", 10L));
        assertThat(metrics("ALTER TABLE copy EXECUTE refresh")).contains(entry("num_copied_files", 10L), entry("num_removed_files", 10L));
        assertThat(metrics("ALTER TABLE copy EXECUTE refresh")).contains(entry("num_copied_files", 0L), entry("source_num_of_files", 40L));
        assertThat(value("SELECT count(*) FROM copy WHERE v = 'new'")).isEqualTo(10L);

        assertRefused("ALTER TABLE src EXECUTE deep_clone('copy')", "TABLE_ALREADY_EXISTS");
        assertRefused("ALTER TABLE src EXECUTE deep_clone", "DELTA_CLONE_INVALID_ARGUMENT");
        assertRefused("ALTER TABLE src EXECUTE refresh", "DELTA_CLONE_NOT_A_CLONE");
        assertRefused("ALTER TABLE dev EXECUTE publish WHERE id = 1", "NOT_SUPPORTED");
        run("EXPLAIN ALTER TABLE src EXECUTE deep_clone('explained')");
        assertThat(lake.rows(session, "SHOW TABLES LIKE 'explained'")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"publish, src, NONE", "refresh, dev, TASK"})
    void theWorkersMergeRows(String form, String merged, String retries)
    {
        run("CREATE OR REPLACE TABLE src WITH (partitioned_by = ARRAY['part'], row_key = ARRAY['id'], deletion_vectors_enabled = %s) AS "
                        .formatted(retries.equals("TASK"))
                        // Each file must be larger than a split, or a step with a single one would stay on the coordinator
                        + "SELECT id, 'old' v, id % 8 part, sha512(to_big_endian_64(id)) pad FROM UNNEST(sequence(1, 800)) t(id)",
                "CALL system.shallow_clone('$.src', 'dev')",
                "UPDATE dev SET v = 'dev' WHERE id <= 100",
                "UPDATE src SET v = 'src' WHERE id > 700",
                "ALTER TABLE src ADD COLUMN w integer");
        Set<String> nodes = nodesThat(event -> event.subject().contains(".parquet") && event.subject().contains("/part=")
                && Set.of("read", "readTail", "readFully", "publish").contains(event.method()));

        lake.execute(with(retries, "1kB"), "ALTER TABLE dev EXECUTE %s(merge => true)".formatted(form));

        assertThat(nodes).isNotEmpty().doesNotContain(coordinator);
        assertThat(lake.rows(session, "SELECT v, count(*), count(DISTINCT id) FROM %s GROUP BY 1 ORDER BY 1".formatted(merged)))
                .containsExactly(List.of("dev", 100L, 100L), List.of("old", 600L, 600L), List.of("src", 100L, 100L));
    }

    @Test
    void theWorkersCopyAHistory()
    {
        run("CREATE TABLE old WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true, change_data_feed_enabled = true) AS "
                        + "SELECT id, 'a b%#?' || CAST(id % 6 AS varchar) p FROM UNNEST(sequence(1, 60)) t(id)",
                "DELETE FROM old WHERE id = 1");
        Set<String> nodes = nodesThat(event -> event.method().equals("copy"));

        assertThat(metrics("ALTER TABLE old EXECUTE deep_clone(target => 'copy', history => true)"))
                .as("six data files and a change file, and no vector")
                .contains(entry("source_num_of_files", 6L), entry("num_copied_files", 7L));
        run("INSERT INTO old SELECT id + 60, p FROM old");
        long bytes = (long) value("SELECT sum(size) FROM (SELECT DISTINCT \"$path\", \"$file_size\" size FROM old WHERE id > 60)");
        assertThat(metrics("ALTER TABLE copy EXECUTE refresh"))
                .contains(entry("num_copied_files", 6L), entry("copied_files_size", bytes), entry("num_removed_files", 0L));
        assertThat(metrics("ALTER TABLE copy EXECUTE refresh")).contains(entry("num_copied_files", 0L), entry("source_num_of_files", 12L));

        assertThat(nodes).isNotEmpty().doesNotContain(coordinator);
        run("DROP TABLE old");
        assertThat(Stream.of(0, 1, 2).map(version -> value("SELECT count(id) FROM copy FOR VERSION AS OF " + version)))
                .containsExactly(60L, 59L, 118L);
    }

    @Test
    void aWorkerThatSeesNoMailboxFailsTheQuery()
    {
        spy.listen(event -> {
            if (!event.node().equals(coordinator) && !event.done()) {
                for (StoragePath path : event.paths()) {
                    if (path.name().startsWith("posted-")) {
                        Files.deleteIfExists(Path.of(path.path()));
                    }
                }
            }
        });

        assertThatThrownBy(() -> run("ALTER TABLE src EXECUTE deep_clone('copy')")).hasMessageContaining("don't share that folder");
    }

    @Test
    void theWorkersReadTheFootersOfAParquetSource()
            throws IOException
    {
        String folder = lake.newLocation();
        Path files = Files.createDirectories(Path.of(StoragePath.parse(folder).path()));
        List<List<Object>> paths = lake.rows(session, "SELECT \"$path\" FROM src");
        for (int file = 0; file < FILES; file++) {
            Files.copy(Path.of(StoragePath.parse((String) paths.get(file).getFirst()).path()), files.resolve(file + ".parquet"));
            if (file == 0) {
                run("CALL system.shallow_clone('%s', '$.dev')".formatted(folder));
            }
        }
        Files.writeString(files.resolve("junk.parquet"), "not a Parquet file");
        assertRefused("ALTER TABLE dev EXECUTE refresh", "DELTA_CLONE_NOT_PARQUET");
        Files.delete(files.resolve("junk.parquet"));
        Set<String> nodes = nodesThat(event -> event.subject().contains(folder) && event.method().equals("readTail"));

        run("ALTER TABLE dev EXECUTE refresh");

        assertThat(nodes).isNotEmpty().doesNotContain(coordinator);
        assertThat(value("SELECT count(v) FROM dev")).isEqualTo((long) FILES);
    }

    @Test
    void aKillStopsTheWorkersAndTheCallResumes()
    {
        CountDownLatch killed = new CountDownLatch(1);
        AtomicInteger started = new AtomicInteger();
        spy.listen(event -> {
            if (event.method().equals("copy") && !event.done() && started.incrementAndGet() > 10) {
                killed.await();
            }
        });
        Future<?> clone = background.submit(() -> run("ALTER TABLE src EXECUTE deep_clone('copy')"));
        String operation = "SELECT %s FROM system.clone_operations WHERE target = 'lake.$.copy'";
        assertEventually(() -> assertThat(started).as("ten done, and two at a time on each worker").hasValue(14));

        run("CALL system.runtime.kill_query('%s', 'enough')".formatted(value(operation.formatted("query_id"))));

        assertThatThrownBy(clone::get).hasMessageContaining("enough");
        assertEventually(() -> assertThat(value(operation.formatted("phase"))).isEqualTo("failed"));
        assertEventually(() -> assertThat(Thread.getAllStackTraces().values().stream().flatMap(Stream::of))
                .noneMatch(frame -> frame.getClassName().endsWith(".SplitRunner")));
        assertThat(started).as("a worker closes its splits one by one, and each slot may be taken once more").hasValueLessThan(19);
        spy.reset();
        run("CALL system.deep_clone('$.src', 'copy')");
        assertThat(value(operation.formatted("files_copied") + " AND phase = 'finished'")).isEqualTo(FILES - 10L);
    }

    @ParameterizedTest
    @CsvSource({"NONE, 20", "QUERY, 20", "TASK, 20", "TASK, 40"})
    void aFailedCopyIsRetriedOrResumed(String retries, int failing)
    {
        AtomicInteger started = new AtomicInteger();
        spy.listen(event -> {
            if (event.method().equals("copy") && !event.done() && started.incrementAndGet() == failing) {
                throw new IOException("injected fault");
            }
        });
        String clone = "ALTER TABLE src EXECUTE deep_clone(target => 'copy', location => '%s')".formatted(lake.newLocation());
        if (retries.equals("NONE")) {
            assertThatThrownBy(() -> run(clone)).hasMessageContaining("injected fault");
            assertThat(lake.rows(session, "SHOW TABLES LIKE 'copy'")).isEmpty();
            assertEventually(() -> assertThat((String) value("SELECT error FROM system.clone_operations WHERE target = 'lake.$.copy'"))
                    .contains("injected fault"));
        }

        lake.execute(with(retries, "64MB"), clone);

        assertThat(started).hasValueGreaterThan(FILES);
        assertThat(value("SELECT count(v) FROM copy")).isEqualTo((long) FILES);
        assertThat(value("SELECT count(*) FROM \"copy$history\"")).isEqualTo(1L);
    }

    @Test
    void aMissingFileKeepsItsError()
            throws IOException
    {
        Files.delete(Path.of(StoragePath.parse((String) value("SELECT \"$path\" FROM src WHERE id = 7")).path()));

        assertRefused("ALTER TABLE src EXECUTE deep_clone('copy')", "DELTA_CLONE_FILE_MISSING");
    }

    @Test
    void longListsOfWrittenFilesLeaveNothingBehind()
            throws IOException
    {
        session = Session.builder(session).setSystemProperty("max_writer_task_count", "1").setSystemProperty("task_min_writer_count", "1")
                .setSystemProperty("task_max_writer_count", "1").build();
        Set<String> nodes = nodesThat(event -> event.subject().contains("/written-") && event.method().equals("publish"));
        run("CREATE TABLE wide WITH (partitioned_by = ARRAY['part']) AS SELECT id, id % 90 part FROM UNNEST(sequence(1, 900)) t(id)",
                "UPDATE wide SET id = -id WHERE id <= 90");

        assertThat(nodes).isNotEmpty();
        assertThat(lake.rows(session, "SELECT count(*), count_if(id < 0) FROM wide")).containsExactly(List.of(900L, 90L));
        try (Stream<Path> files = Files.list(lake.tableFolder(session, "wide"))) {
            assertThat(files).noneMatch(file -> file.getFileName().toString().startsWith("written-"));
        }
    }

    @Test
    @Tag("slow")
    void aLostWorkersTasksGoToAnother()
            throws Exception
    {
        StorageSpy spy = new StorageSpy();
        try (Lake lake = cluster(spy)) {
            lake.execute(source());
            CompletableFuture<String> lostNode = new CompletableFuture<>();
            spy.listen(event -> {
                if (event.method().equals("copy") && (lostNode.complete(event.node()) || lostNode.get().equals(event.node()))) {
                    new CountDownLatch(1).await();
                }
            });
            Session retrying = Session.builder(lake.runner().getDefaultSession()).setSystemProperty("retry_policy", "TASK").build();
            Future<?> clone = background.submit(() -> lake.execute(retrying, "ALTER TABLE src EXECUTE deep_clone('copy')"));
            String node = lostNode.get(1, TimeUnit.MINUTES);

            lake.runner().getServers().stream()
                    .filter(server -> server.getCurrentNode().getNodeIdentifier().equals(node))
                    .collect(onlyElement())
                    .close();

            clone.get(2, TimeUnit.MINUTES);
            assertThat(lake.value(retrying, "SELECT count(v) FROM copy")).isEqualTo((long) FILES);
        }
    }

    private static String source()
    {
        return "CREATE TABLE src WITH (partitioned_by = ARRAY['id']) AS SELECT 'x' v, id FROM UNNEST(sequence(1, %s)) t(id)".formatted(FILES);
    }

    private Set<String> nodesThat(Predicate<Event> match)
    {
        Set<String> nodes = ConcurrentHashMap.newKeySet();
        spy.listen(event -> Optional.of(event).filter(match).map(Event::node).ifPresent(nodes::add));
        return nodes;
    }

    private Session with(String retries, String splitSize)
    {
        return Session.builder(session).setSystemProperty("retry_policy", retries)
                .setCatalogSessionProperty(Lake.CATALOG, "max_split_size", splitSize)
                .build();
    }

    private Map<String, Long> metrics(String statement)
    {
        return lake.rows(session, sql(statement)).stream().collect(toImmutableMap(row -> (String) row.get(0), row -> (Long) row.get(1)));
    }

    private void assertRefused(String statement, String code)
    {
        assertThatThrownBy(() -> run(statement))
                .isInstanceOfSatisfying(QueryFailedException.class, e ->
                        assertThat(lake.errorCode(e).getName()).as(e.getMessage()).isEqualTo(code));
    }

    private String sql(String template)
    {
        return template.replaceAll("(?<!\\w)\\$(?!\\w)", session.getSchema().orElseThrow());
    }

    private void run(String... statements)
    {
        Stream.of(statements).forEach(statement -> lake.execute(session, sql(statement)));
    }

    private Object value(String query)
    {
        return lake.value(session, sql(query));
    }
}
