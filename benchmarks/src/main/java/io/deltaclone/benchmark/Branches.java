package io.deltaclone.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import static io.deltaclone.benchmark.Step.NOTHING;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Merging a clone and listing its changes, against the SQL that does the same by hand.
 */
final class Branches
{
    private static final String ROW = "ROW(orderkey, partkey, suppkey, linenumber, quantity, extendedprice, discount, tax, returnflag, "
            + "linestatus, shipdate, commitdate, receiptdate, shipinstruct, shipmode, comment)";
    private static final String UPDATE = "UPDATE %s SET quantity = quantity + 1, comment = 'changed' WHERE %s";
    private static final String MERGE =
            """
            MERGE INTO %s t
            USING (SELECT * FROM bench."%s$diff" WHERE _change_type = 'insert') s
            ON t.orderkey = s.orderkey AND t.linenumber = s.linenumber
            WHEN MATCHED THEN UPDATE SET quantity = s.quantity, comment = s.comment
            """;
    private static final String JOIN =
            """
            SELECT count(*), checksum(ROW(orderkey, linenumber))
            FROM (SELECT orderkey, linenumber, %1$s AS was FROM %2$s)
            FULL JOIN (SELECT orderkey, linenumber, %1$s AS now FROM %3$s) USING (orderkey, linenumber)
            WHERE was IS DISTINCT FROM now
            """;
    private final Stage stage;
    private final Trino ours;
    private final Path lineitem;
    private final List<List<List<Object>>> answers = new ArrayList<>();

    Branches(Stage stage)
            throws Exception
    {
        this.stage = stage;
        this.ours = stage.servers().ours();
        this.lineitem = stage.tables().tpch().resolve("lineitem");
    }

    void publish()
            throws Exception
    {
        publish(false);
        publish(true);
    }

    private void publish(boolean vectors)
            throws Exception
    {
        Path source = stage.folders().fresh("production");
        Path clone = stage.folders().fresh("branch");
        ours.register(lineitem);
        ours.clone("deep_clone", lineitem, source);
        ours.sql("ALTER TABLE %s SET PROPERTIES deletion_vectors_enabled = %s".formatted(Trino.table(source), vectors));
        ours.sql(UPDATE.formatted(ours.clone("shallow_clone", source, clone), "orderkey % 101 = 0"));
        ours.sql(UPDATE.formatted(Trino.table(source), "orderkey % 101 = 1"));
        ours.sql("ALTER TABLE %s EXECUTE optimize".formatted(Trino.table(source)));
        Path saved = Files.createDirectories(stage.folders().fresh("diverged"));
        Programs.run("cp", "--archive", "--link", source, clone, saved);
        Step check = () -> {
            answers.add(ours.sql("SELECT count(*), checksum(%s) FROM %s".formatted(ROW, Trino.table(source))));
            for (Path table : List.of(source, clone)) {
                Folders.delete(table);
                Programs.run("cp", "--archive", "--link", saved.resolve(table.getFileName()), table);
            }
            ours.forgetLogs();
        };
        String publish = "CALL system.publish_clone('%s', true)".formatted(Trino.table(clone));
        String merge = MERGE.formatted(Trino.table(source), clone.getFileName());
        race("merging publish of 1%% of TPC-H %s lineitem, %s deletion vectors"
                        .formatted(stage.tables().tpchScale(), vectors ? "with" : "without"),
                Target.NO_SLOWER,
                new Contestant(ours.name(), Runs.ONLY_WARM, NOTHING, NOTHING, () -> ours.sql(publish), check),
                new Contestant("our `MERGE` from `$diff`", Runs.ONLY_WARM, NOTHING, NOTHING, () -> ours.sql(merge), check));
        ours.dropAndDelete(clone);
        ours.dropAndDelete(source);
        Folders.delete(saved);
    }

    void changes()
            throws Exception
    {
        Path source = stage.folders().fresh("monthly");
        Path clone = stage.folders().fresh("branch");
        ours.sql(("CREATE TABLE %s WITH (location = %s, partitioned_by = ARRAY['month'], row_key = ARRAY['orderkey', 'linenumber']) "
                + "AS SELECT *, date_trunc('month', shipdate) AS month FROM %s")
                .formatted(Trino.table(source), Trino.location(source), ours.register(lineitem)));
        String branch = ours.clone("shallow_clone", source, clone);
        Object file = ours.sql("SELECT min(\"$path\") FROM %s WHERE month = DATE '1995-06-01'".formatted(branch)).getFirst().getFirst();
        ours.sql(UPDATE.formatted(branch, "orderkey % 101 = 0 AND \"$path\" = " + Trino.literal(file)));
        String changes = "SELECT count(*), checksum(ROW(orderkey, linenumber)) FROM bench.\"%s$changes\"".formatted(clone.getFileName());
        race("`$changes` for one updated file of TPC-H %s lineitem".formatted(stage.tables().tpchScale()),
                Target.timesFaster(10),
                asking(ours.name(), new Runs(5, 9, 0), changes),
                asking("our full outer join", Runs.ONLY_WARM, JOIN.formatted(ROW, Trino.table(source), branch)));
        ours.dropAndDelete(clone);
        ours.dropAndDelete(source);
    }

    private Contestant asking(String name, Runs runs, String sql)
    {
        return new Contestant(name, runs, NOTHING, NOTHING, () -> answers.add(ours.sql(sql)), NOTHING);
    }

    private void race(String work, Target target, Contestant first, Contestant second)
            throws Exception
    {
        answers.clear();
        List<Timings> timings = stage.race().run(work, List.of(lineitem), first, second);
        assertThat(answers).as("the counts and checksums of all runs").containsOnly(answers.getFirst());
        stage.report().add(work, timings.getFirst(), timings.getLast(), target);
    }
}
