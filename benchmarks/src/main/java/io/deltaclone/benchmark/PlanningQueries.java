package io.deltaclone.benchmark;

import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Queries on a clone of the large table, whose time goes into finding the files.
 */
final class PlanningQueries
{
    // On the medium table. The code that opens a day's 1,000 files keeps getting faster for about this many queries
    private static final int WARM_UPS_FOR_A_DAY = 40;

    private final Stage stage;
    private final Trino ours;
    private final Trino stock;

    PlanningQueries(Stage stage)
            throws Exception
    {
        this.stage = stage;
        this.ours = stage.servers().ours();
        this.stock = stage.servers().stock();
    }

    void oneDay()
            throws Exception
    {
        run("query one day", LargeTable::dayQuery, LargeTable::dayAnswer, WARM_UPS_FOR_A_DAY, new Runs(2, 5, 3), 8);
    }

    void oneId()
            throws Exception
    {
        run("query one `id`", LargeTable::idQuery, LargeTable::idAnswer, 5, new Runs(0, 1, 1), 10);
    }

    private void run(
            String query,
            BiFunction<LargeTable, String, String> sql,
            Function<LargeTable, List<List<Object>>> answer,
            int warmUps,
            Runs stockRuns,
            int timesFaster)
            throws Exception
    {
        time(query, stage.tables().medium(), sql, answer, Runs.warmUps(warmUps), Runs.warmUps(warmUps));
        LargeTable table = stage.tables().large();
        List<Timings> timings = time(query, table, sql, answer, new Runs(2, 5, 3), stockRuns);
        stage.report().add(work(query, table), timings.getFirst(), timings.getLast(), Target.timesFaster(timesFaster));
    }

    private List<Timings> time(String query, LargeTable table, BiFunction<LargeTable, String, String> sql, Function<LargeTable, List<List<Object>>> answer, Runs ourRuns, Runs stockRuns)
            throws Exception
    {
        Path clone = stage.folders().fresh("queried");
        ours.register(table.folder());
        ours.clone("shallow_clone", table.folder(), clone);
        String text = sql.apply(table, stock.register(clone));
        List<Timings> timings = stage.race().run(
                work(query, table),
                List.of(table.folder(), clone),
                Query.contestant(ours.name(), ours, ourRuns, text, answer.apply(table)),
                Query.contestant(stock.name(), stock, stockRuns, text, answer.apply(table)));
        stock.drop(clone);
        ours.dropAndDelete(clone);
        return timings;
    }

    private static String work(String query, LargeTable table)
    {
        return query + " of a clone of " + table.size();
    }
}
