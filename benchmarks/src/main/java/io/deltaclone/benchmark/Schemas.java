package io.deltaclone.benchmark;

import com.google.common.collect.ArrayListMultimap;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

import static io.deltaclone.benchmark.Step.NOTHING;
import static java.util.Locale.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Cloning, diffing and publishing a schema of many small tables. No other engine does this, so each is set against a budget.
 */
final class Schemas
{
    private static final Duration FOR_A_TABLE = Duration.ofMillis(10);
    private static final Duration WINDOW = Duration.ofSeconds(1);
    private static final Runs RUNS = new Runs(1, 3, 0);
    private static final String CLONE = "CALL system.clone_schema('many', 'many_dev')";
    private static final String DROP = "DROP SCHEMA many_dev CASCADE";
    private static final String DIFF =
            "SELECT count(*), count_if(action <> 'none'), sum(rows_added) FROM TABLE(system.diff_schema('many_dev'))";
    private static final String PUBLISH = "CALL system.publish_schema('many_dev')";

    private final Stage stage;
    private final Trino ours;
    private final int tables;
    private final int changed;
    private int round;

    Schemas(Stage stage, boolean small)
            throws Exception
    {
        this.stage = stage;
        this.ours = stage.servers().ours();
        this.tables = small ? 40 : 1000;
        this.changed = small ? 2 : 10;
    }

    void run()
            throws Exception
    {
        ours.sql("CREATE SCHEMA many WITH (location = %s)".formatted(Trino.location(stage.folders().fresh("many"))));
        for (int table = 0; table < tables; table++) {
            ours.sql("CREATE TABLE many.t%s AS SELECT 0 AS id".formatted(table));
        }
        String schema = String.format(ROOT, "a schema of %,d tables", tables);
        time("clone " + schema, NOTHING, () -> ours.sql(CLONE), () -> {
            checkDiff(ours.sql(DIFF), 0);
            ours.sql(DROP);
        });
        ours.sql(CLONE);
        change(changed);
        List<List<Object>> diff = new ArrayList<>();
        time("diff %s, %s changed".formatted(schema, changed), diff::clear, () -> diff.addAll(ours.sql(DIFF)), () ->
                checkDiff(diff, changed));
        ours.sql(PUBLISH);
        time("publish %s, %s changed".formatted(schema, changed), () -> change(changed), () -> ours.sql(PUBLISH), () ->
                checkPublished(changed));
        timeWindow(tables / 10);
        ours.sql(DROP);
        ours.sql("DROP SCHEMA many CASCADE");
    }

    private void time(String work, Step before, Step statement, Step check)
            throws Exception
    {
        Timings timings = stage.race().run(work, List.of(), new Contestant(ours.name(), RUNS, NOTHING, before, statement, check))
                .getFirst();
        stage.report().addAgainstBudget(work, timings, "10 ms a table", FOR_A_TABLE.multipliedBy(tables));
    }

    private void timeWindow(int commits)
            throws Exception
    {
        Timings windows = new Timings(ours.name(), ArrayListMultimap.create());
        for (int run = 0; run < RUNS.warm(); run++) {
            change(commits);
            Programs.run("sync");
            ours.sql(PUBLISH);
            List<Object> window = ours.sql(
                    """
                    SELECT count(*), date_diff('millisecond', min(ended_at), max(ended_at)) FROM system.clone_operations
                    WHERE operation = 'publish_schema' AND phase = 'finished' GROUP BY query_id ORDER BY query_id DESC LIMIT 1
                    """).getFirst();
            assertThat(number(window.getFirst())).as("commits").isEqualTo(commits);
            windows.seconds().put(Cache.WARM, number(window.getLast()) / 1000.0);
            checkPublished(commits);
        }
        stage.report().addAgainstBudget("first to last of a publish's %s commits".formatted(commits), windows, "1 s", WINDOW);
    }

    // Each gains one row: half of them by an INSERT, and half by being built anew.
    private void change(int count)
            throws SQLException
    {
        round++;
        for (int table = 0; table < count; table++) {
            ours.sql((table % 2 == 0
                    ? "INSERT INTO many_dev.t%1$s VALUES %2$s"
                    : "CREATE OR REPLACE TABLE many_dev.t%1$s AS SELECT id FROM many.t%1$s UNION ALL SELECT %2$s").formatted(table, round));
        }
    }

    private void checkDiff(List<List<Object>> diff, long expected)
    {
        assertThat(diff.getFirst().stream().map(Schemas::number)).containsExactly((long) tables, expected, expected);
    }

    private void checkPublished(int count)
            throws SQLException
    {
        for (int table = 0; table < count; table++) {
            assertThat(ours.sql("SELECT id FROM many.t%s WHERE id = %s".formatted(table, round))).as("the new row of t%s", table)
                    .hasSize(1);
        }
        checkDiff(ours.sql(DIFF), 0);
    }

    private static long number(Object value)
    {
        return ((Number) value).longValue();
    }
}
