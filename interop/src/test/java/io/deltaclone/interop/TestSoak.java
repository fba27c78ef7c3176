package io.deltaclone.interop;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.model.S3Object;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.LongStream;

import static io.deltaclone.interop.SoakUser.CATALOG;
import static io.deltaclone.interop.SoakUser.ids;
import static io.deltaclone.testing.Statements.MAINTAIN;
import static io.deltaclone.testing.Statements.register;
import static io.deltaclone.testing.Statements.undrop;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Two clusters clone, publish, vacuum and drop beside each other while Spark writes. One is killed every minute. The other lives
 * throughout, so that whatever it leaks adds up.
 */
@Tag("slow")
final class TestSoak
{
    private static final int MINUTES = Integer.getInteger("soak.minutes", 4);
    private static final Duration LEASE = Duration.ofSeconds(20);
    private static final Duration HISTORY = Duration.ofMinutes(1);
    // The engine's caches of compiled queries, and the connector's last thousand operations, are still filling after the first minute
    private static final long HEAP_SLACK = 48 << 20;
    private static final long CONNECTOR_SLACK = 1 << 20;
    // By default the engine keeps each query for 15 minutes, which would hide all else
    private static final Map<String, String> ENVIRONMENT = Map.of(
            "JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -Dquery.max-history=10 -Dquery.min-expire-age=10s");

    private final String bucket = Minio.shared().createBucket();
    private final String events = "s3://%s/events".formatted(bucket);
    private final String ledger = "s3://%s/ledger".formatted(bucket);
    private final SoakUser.World world = new SoakUser.World();
    private final SoakUser steady = new SoakUser(world);
    private final SoakUser unlucky = new SoakUser(world);

    /**
     * The bytes of the objects that outlive a full collection.
     */
    private record Heap(long all, long connector) {}

    @Test
    void nothingIsLostAndNothingGrows()
            throws Exception
    {
        assertThat(MINUTES).as("soak.minutes").isGreaterThan(1);
        Spark spark = Spark.shared();
        List<String> options = List.of("--heap=1g", "--catalog=" + writeCatalog());
        try (RealServer survivor = new RealServer(Workspace.newFolder("data"), options, ENVIRONMENT)) {
            spark.sql("CREATE TABLE %s (id BIGINT) USING delta".formatted(Spark.table(events)));
            writeEvent();
            for (String schema : List.of("prod", "dev")) {
                survivor.sql(CATALOG, "CREATE SCHEMA %2$s WITH (location = 's3://%1$s/%2$s')".formatted(bucket, schema));
            }
            survivor.sql(CATALOG, register("prod.events", events));
            survivor.sql(CATALOG, "CREATE TABLE prod.ledger (id bigint) WITH (location = '%s')".formatted(ledger));

            work(survivor, options, 1);
            Heap early = rest(survivor);
            work(survivor, options, MINUTES - 1);
            Heap late = rest(survivor);

            System.out.printf("%s events, %s; at rest first %s and then %s%n", world.events(), world.outcomes(), early, late);
            assertThat(world.outcomes()).contains("clone", "refresh", "insert", "publish", "vacuum", "maintain_clones", "drop");
            assertThat(late.all()).as("the heap at rest").isLessThan(early.all() + HEAP_SLACK);
            assertThat(late.connector()).as("the connector's objects at rest").isPositive().isLessThan(early.connector() + CONNECTOR_SLACK);
        }
    }

    private void work(RealServer survivor, List<String> options, int minutes)
            throws Exception
    {
        Path data = Workspace.newFolder("data");
        try (Loop writer = new Loop(this::writeEvent); Loop user = new Loop(() -> steady.round(survivor))) {
            for (int minute = 0; minute < minutes; minute++) {
                Instant end = Instant.now().plusSeconds(60);
                int rounds = unlucky.rounds();
                try (RealServer victim = new RealServer(data, options, ENVIRONMENT); Loop doomed = new Loop(() -> unlucky.round(victim))) {
                    // On a slow machine a minute takes longer, so that each life has done a whole round
                    while (Instant.now().isBefore(end) || unlucky.rounds() == rounds) {
                        for (Loop loop : List.of(writer, user, doomed)) {
                            loop.checkRunning();
                        }
                        Thread.sleep(500);
                    }
                    Thread.sleep(ThreadLocalRandom.current().nextLong(5000));
                    doomed.checkRunning();
                    victim.kill();
                    doomed.abandon();
                }
            }
        }
    }

    private void writeEvent()
            throws InterruptedException
    {
        world.files().writeLock().lockInterruptibly();
        try {
            long id = world.events().get() + 1;
            Spark.shared().sql("INSERT INTO %s VALUES (%s)".formatted(Spark.table(events), id));
            world.events().set(id);
            // This removes the files that the clones have borrowed
            if (id % 2 == 0) {
                Spark.shared().sql("OPTIMIZE " + Spark.table(events));
            }
        }
        finally {
            world.files().writeLock().unlock();
        }
        Thread.sleep(3000);
    }

    // Checks every row, and then drops all clones, which must leave nothing of them.
    private Heap rest(RealServer server)
            throws Exception
    {
        Thread.sleep(LEASE.plusSeconds(1));
        server.sql(CATALOG, MAINTAIN);
        checkRows(server);

        // A deep clone that was killed just before it got its name is kept for a day
        for (List<Object> row : server.sql(CATALOG, "SELECT table_name FROM system.dropped_tables WHERE recoverable_until IS NOT NULL")) {
            server.sql(CATALOG, undrop("dev." + row.getFirst()));
        }
        for (List<Object> row : server.sql(CATALOG, "SHOW TABLES FROM dev")) {
            server.sql(CATALOG, "DROP TABLE dev." + row.getFirst());
        }
        List.of(steady, unlucky).forEach(user -> user.clones().clear());
        server.sql(CATALOG, MAINTAIN);
        assertThat(objects("dev/")).extracting(S3Object::key).as("the clones' files at rest").isEmpty();
        assertThat(objects("registry/")).extracting(S3Object::key).as("the registry at rest")
                .filteredOn(key -> !key.startsWith("registry/operations/"))
                .containsExactly("registry/clones/format-2.json");
        // Old ones are looked for once in each retention, when a new one is written
        List<Instant> history = objects("registry/operations/").stream().map(S3Object::lastModified).sorted().toList();
        assertThat(Duration.between(history.getFirst(), history.getLast())).as("the stored operations").isLessThan(HISTORY.multipliedBy(3));

        server.sql(CATALOG, "CALL system.flush_metadata_cache()");
        Thread.sleep(12_000);
        return heap(server);
    }

    private void checkRows(RealServer server)
            throws SQLException
    {
        Spark spark = Spark.shared();
        assertThat(ids(spark.read(events))).isEqualTo(LongStream.rangeClosed(1, world.events().get()).boxed().toList());
        assertThat(ids(spark.read(ledger))).doesNotHaveDuplicates().containsAll(world.published()).isSubsetOf(world.offered());
        steady.checkClones(server);
        unlucky.checkClones(server);
        assertThat(server.sql(CATALOG, "SELECT status FROM system.clones")).extracting(List::getFirst)
                .isNotEmpty()
                .isSubsetOf("healthy", "independent");
    }

    // The metastore marks folders with empty objects.
    private List<S3Object> objects(String prefix)
    {
        return Minio.shared().client().listObjectsV2Paginator(request -> request.bucket(bucket).prefix(prefix)).contents().stream()
                .filter(object -> !object.key().endsWith("/"))
                .toList();
    }

    private static Heap heap(RealServer server)
    {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        List<String> command = List.of(jcmd, Long.toString(server.node().pid()), "GC.class_histogram");
        try (ChildProcess histogram = ChildProcess.startServer("heap", command, Map.of())) {
            assertThat(histogram.awaitExit()).as(histogram.log()).isZero();
            // A line has a rank, a number of objects, their bytes and their class
            List<String[]> classes = histogram.log().lines()
                    .filter(line -> line.matches(" *\\d+: .+"))
                    .map(line -> line.strip().split(" +"))
                    .toList();
            return new Heap(bytes(classes, _ -> true), bytes(classes, name -> name.contains("io.deltaclone.")));
        }
    }

    private static long bytes(List<String[]> classes, Predicate<String> counts)
    {
        return classes.stream().filter(line -> counts.test(line[3])).mapToLong(line -> Long.parseLong(line[2])).sum();
    }

    private Path writeCatalog()
            throws IOException
    {
        Map<String, String> properties = new HashMap<>(Minio.shared().catalogProperties());
        properties.putAll(HiveMetastore.shared().catalogProperties());
        properties.putAll(Map.of(
                "connector.name", "delta_lake_clone",
                "delta.register-table-procedure.enabled", "true",
                "delta.vacuum.min-retention", "0s",
                "delta.clone.registry-location", "s3://%s/registry".formatted(bucket),
                "delta.clone.lease-duration", LEASE.toSeconds() + "s",
                "delta.clone.operations-retention", HISTORY.toSeconds() + "s"));
        Path file = Workspace.newFolder("catalog").resolve(CATALOG + ".properties");
        return Files.write(file, properties.entrySet().stream().map(Object::toString).toList());
    }

    private interface Round
    {
        void run()
                throws Exception;
    }

    /**
     * Repeats a round on a thread of its own. Closing it waits for the round to end, and passes on its failure.
     */
    private static final class Loop
            implements AutoCloseable
    {
        private final FutureTask<Void> task;
        private final Thread thread;
        private volatile boolean ending;
        private boolean abandoned;

        Loop(Round round)
        {
            Callable<Void> rounds = () -> {
                while (!ending) {
                    round.run();
                }
                return null;
            };
            this.task = new FutureTask<>(rounds);
            this.thread = Thread.ofPlatform().daemon().start(task);
        }

        void checkRunning()
                throws ExecutionException, InterruptedException
        {
            if (task.isDone()) {
                task.get();
            }
        }

        /**
         * For when its server has died, which the client would go on asking for minutes. Wrong rows still count.
         */
        void abandon()
                throws InterruptedException
        {
            ending = true;
            while (!thread.join(Duration.ofMillis(100))) {
                thread.interrupt();
            }
            abandoned = true;
        }

        @Override
        public void close()
                throws ExecutionException, InterruptedException
        {
            ending = true;
            try {
                task.get();
            }
            catch (ExecutionException e) {
                if (!abandoned || e.getCause() instanceof AssertionError) {
                    throw e;
                }
            }
        }
    }
}
