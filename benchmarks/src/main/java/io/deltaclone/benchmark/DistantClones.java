package io.deltaclone.benchmark;

import io.deltaclone.interop.Spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static io.deltaclone.benchmark.Step.NOTHING;
import static java.util.Locale.ROOT;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Statements on one small table in a distant store.
 */
final class DistantClones
{
    private static final int MOST_IN_A_ROW = 12;
    // Requests that are sent together can arrive more than 20 ms apart, and would then count as a chain
    private static final Duration LONG_DELAY = Duration.ofMillis(300);
    private static final int FEW = 10;
    private static final String CLONE = "CALL system.shallow_clone('prod.t0', 'prod.dev')";
    private static final String DROP = "DROP TABLE prod.dev";

    private final Stage stage;
    private final DistantLake.Catalog lake;
    private int sparkClones;

    DistantClones(Stage stage, Row row)
            throws Exception
    {
        this.stage = stage;
        this.lake = stage.servers().distant().catalog(row);
    }

    void againstSpark()
            throws Exception
    {
        lake.createTables("prod", 1);
        String work = "shallow clone of a small table, 20 ms away";
        Step checkAndDrop = () -> {
            assertThat(lake.number("SELECT sum(id) FROM prod.dev")).isEqualTo(1);
            lake.sql(DROP);
        };
        try (Spark spark = Servers.startSpark(Map.of("spark.hadoop.fs.s3a.endpoint", lake.store().endpoint()))) {
            Step ourClone = () -> lake.measure(CLONE);
            Contestant ours = new Contestant("we", new Runs(10, 5, 0), lake.trino()::forgetLogs, NOTHING, ourClone, checkAndDrop);
            Step clone = () -> spark.sql("CREATE TABLE %s SHALLOW CLONE %s"
                    .formatted(Spark.table(sparkTarget()), Spark.table(lake.location("prod/t0"))));
            Step delayedClone = () -> lake.store().measure(clone);
            Contestant theirs = new Contestant("Spark", new Runs(3, 5, 0), spark::forgetLogs, () -> sparkClones++, delayedClone, () -> {
                lake.sql("CALL system.register_table('prod', 'by_spark', '%s')".formatted(sparkTarget()));
                assertThat(lake.number("SELECT sum(id) FROM prod.by_spark")).isEqualTo(1);
                lake.sql("DROP TABLE prod.by_spark");
            });
            List<Timings> timings = stage.race().run(work, List.of(), ours, theirs);
            stage.report().add(work, timings.getFirst(), timings.getLast(), Target.timesFaster(10));
        }
        int inARow = lake.store().measure(LONG_DELAY, () -> lake.sql(CLONE)).inARow();
        checkAndDrop.run();
        stage.report().addCount(work, Cache.WARM, "round trips in a row", inARow, MOST_IN_A_ROW);
    }

    private String sparkTarget()
    {
        return lake.location("by_spark/" + sparkClones);
    }

    void besideOthers()
            throws Exception
    {
        lake.createTables("prod", 1);
        lake.createTables("other", FEW);
        lake.createSchema("other_dev");
        lake.sql("CALL system.clone_schema('other', 'other_dev')");
        // The first round fills the caches
        round();
        Map<String, Traffic> besideFew = round();

        upload(stage.tables().unrelatedRegistry());
        int many = stage.tables().unrelatedClones();
        assertThat(lake.keys("registry/borrowers/")).as("records").hasSize(many + FEW);
        round().forEach((statement, traffic) -> stage.report().addCount(
                String.format(ROOT, "%s beside %,d unrelated clones", statement, many),
                Cache.WARM,
                "requests",
                traffic.count(),
                "our count beside " + FEW,
                requireNonNull(besideFew.get(statement)).count()));
    }

    // It leaves the source's log as it was, so that each round does the same work.
    private Map<String, Traffic> round()
            throws Exception
    {
        Map<String, Traffic> traffic = new LinkedHashMap<>();
        traffic.put("shallow clone", lake.measure(CLONE));
        traffic.put("`$clones`", lake.store().measure(() ->
                assertThat(lake.sql("SELECT table_name FROM prod.\"t0$clones\"")).containsExactly(List.of("dev"))));

        lake.put("prod/t0/orphan.parquet", new byte[1]);
        traffic.put("`vacuum`", lake.measure("CALL system.vacuum('prod', 't0', '0s')"));
        assertThat(lake.keys("prod/t0/orphan")).isEmpty();
        assertThat(lake.number("SELECT sum(id) FROM prod.dev")).isEqualTo(1);

        traffic.put("`DROP` of a clone", lake.measure(DROP));
        assertThat(lake.keys("prod/dev")).isEmpty();
        return traffic;
    }

    private void upload(Path registry)
            throws IOException
    {
        Progress.say("Uploading " + registry);
        try (Stream<Path> files = Files.walk(registry)) {
            DistantLake.inParallel(files.filter(Files::isRegularFile).toList(), file -> {
                try {
                    lake.put("registry/" + registry.relativize(file), Files.readAllBytes(file));
                }
                catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }
}
