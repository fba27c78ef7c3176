package io.deltaclone.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.deltaclone.interop.Spark;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

import static io.deltaclone.benchmark.Step.NOTHING;
import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

final class ShallowClones
{
    // Of the medium table. The optimising compiler needs about this many.
    private static final int WARM_UPS = 20;

    private final Stage stage;
    private Path target;
    private @Nullable Timings ourLargeClone;
    private boolean warmedUp;

    ShallowClones(Stage stage)
    {
        this.stage = stage;
        this.target = stage.folders().fresh("clone");
    }

    void few()
            throws Exception
    {
        againstSpark(stage.tables().few(), new Runs(100, 15, 15), new Runs(3, 3, 2), 30);
    }

    void medium()
            throws Exception
    {
        againstSpark(stage.tables().medium(), new Runs(WARM_UPS, 5, 5), new Runs(0, 1, 1), 10);
        warmedUp = true;
    }

    void large()
            throws Exception
    {
        warmUp(true);
        LargeTable table = stage.tables().large();
        Trino cloner = stage.servers().cloner();
        Path written = stage.folders().fresh("written");
        Path copy = stage.folders().fresh("copy");
        cloner.register(table.folder());
        cloner.clone("shallow_clone", table.folder(), written);
        Contestant cp = new Contestant("`cp` and `sync` of the bytes written", new Runs(0, 5, 5), NOTHING, NOTHING, () -> Programs.copyAndSync(written, copy), () -> Folders.delete(copy));
        // The clone above has been our warm-up.
        List<Timings> timings = stage.race().run(work(table), List.of(table.folder(), written), ours(table, new Runs(0, 5, 5), NOTHING), cp);
        ourLargeClone = new Timings("our clone of " + table.size(), timings.getFirst().seconds());

        // Spark's minutes come last, so that a failure there leaves our figure to the rows that build on it.
        checkWithSpark(table, written);
        cloner.dropAndDelete(written);
        stage.report().add(work(table), ourLargeClone, timings.getLast(), Target.within(2.5));
        Timings spark = stage.race().run(work(table), List.of(table.folder()), spark(table, new Runs(0, 1, 1))).getFirst();
        stage.report().add(work(table), ourLargeClone, spark, Target.timesFaster(25));
    }

    void huge()
            throws Exception
    {
        Timings large = ourLargeClone();
        LargeTable table = stage.tables().huge();
        Timings huge = new Race(null, false).run(work(table), List.of(table.folder()), ours(table, new Runs(0, 0, 1), NOTHING)).getFirst();
        stage.report().add(work(table), huge, large, Target.within(12));
    }

    /**
     * Measures it now, unless {@link #large()} has.
     */
    Timings ourLargeClone()
            throws Exception
    {
        if (ourLargeClone == null) {
            warmUp(false);
            LargeTable table = stage.tables().large();
            Timings timings = stage.race().run(work(table), List.of(table.folder()), ours(table, new Runs(1, 5, 5), NOTHING)).getFirst();
            ourLargeClone = new Timings("our clone of " + table.size(), timings.seconds());
        }
        return ourLargeClone;
    }

    private void warmUp(boolean sparkToo)
            throws Exception
    {
        if (!warmedUp) {
            LargeTable table = stage.tables().medium();
            stage.race().run(work(table), List.of(), ours(table, Runs.warmUps(WARM_UPS), NOTHING));
            if (sparkToo) {
                stage.race().run(work(table), List.of(), spark(table, Runs.warmUps(2)));
            }
            warmedUp = true;
        }
    }

    private void againstSpark(LargeTable table, Runs ourRuns, Runs sparkRuns, int timesFaster)
            throws Exception
    {
        List<Timings> timings = stage.race().run(work(table), List.of(table.folder()), ours(table, ourRuns, Step.once(() -> checkWithSpark(table, target))), spark(table, sparkRuns));
        stage.report().add(work(table), timings.getFirst(), timings.getLast(), Target.timesFaster(timesFaster));
    }

    private Contestant ours(LargeTable table, Runs runs, Step furtherCheck)
            throws Exception
    {
        Trino cloner = stage.servers().cloner();
        cloner.register(table.folder());
        Step query = Step.once(() -> assertThat(cloner.sql(table.dayQuery(Trino.table(target)))).isEqualTo(table.dayAnswer()));
        return new Contestant(cloner.name(), runs, cloner::forgetLogs, this::nextTarget, () -> cloner.clone("shallow_clone", table.folder(), target), () -> {
            checkLog(table, target);
            query.run();
            furtherCheck.run();
            cloner.dropAndDelete(target);
        });
    }

    private Contestant spark(LargeTable table, Runs runs)
            throws Exception
    {
        Spark spark = stage.servers().spark();
        Trino cloner = stage.servers().cloner();
        Step query = Step.once(() -> assertThat(cloner.sql(table.dayQuery(cloner.register(target)))).as("our reading of Spark's clone").isEqualTo(table.dayAnswer()));
        return new Contestant(
                "Spark",
                runs,
                spark::forgetLogs,
                this::nextTarget,
                () -> spark.sql("CREATE TABLE %s SHALLOW CLONE %s".formatted(Spark.table(target), Spark.table(table.folder()))),
                () -> {
                    checkCommit(table, target);
                    query.run();
                    cloner.dropAndDelete(target);
                });
    }

    private void nextTarget()
    {
        target = stage.folders().fresh("clone");
    }

    private void checkWithSpark(LargeTable table, Path clone)
            throws Exception
    {
        Progress.say("  Spark reads our clone");
        Spark spark = stage.servers().spark();
        assertThat(spark.sql("SELECT count(*) FROM " + Spark.table(clone))).as("Spark's count of our clone").containsExactly(row(table.facts().rows()));
        assertThat(spark.sql(table.dayQuery(Spark.table(clone)))).as("Spark's reading of our clone").isEqualTo(table.dayAnswer());
    }

    private static void checkLog(LargeTable table, Path clone)
            throws IOException
    {
        assertThat(firstVersion(clone, "checkpoint.parquet")).isNotEmptyFile();
        JsonNode checksum = new JsonMapper().readTree(firstVersion(clone, "crc").toFile());
        assertThat(checksum.path("numFiles").asLong()).as("files in the checksum").isEqualTo(table.facts().files());
        assertThat(checksum.path("tableSizeBytes").asLong()).as("bytes in the checksum").isEqualTo(table.facts().bytes());
        checkCommit(table, clone);
    }

    private static void checkCommit(LargeTable table, Path clone)
    {
        String adds = Programs.run("grep", "--count", "^{\"add\":", firstVersion(clone, "json"));
        assertThat(Long.parseLong(adds.strip())).as("adds in the first commit").isEqualTo(table.facts().files());
    }

    private static Path firstVersion(Path table, String extension)
    {
        return table.resolve("_delta_log/00000000000000000000." + extension);
    }

    private static String work(LargeTable table)
    {
        return "shallow clone, " + table.size();
    }
}
