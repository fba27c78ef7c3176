package io.deltaclone.benchmark;

import io.deltaclone.interop.Workspace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;

import static java.util.stream.Collectors.toSet;

/**
 * The program behind bin/benchmark. Progress goes to stderr, and the table of results to stdout.
 */
@Command(name = "bin/benchmark", sortOptions = false, usageHelpWidth = 120, description = "Times the connector against its peers. See docs/performance.md.")
public final class Benchmark
        implements Callable<Integer>
{
    @Option(names = "--data", paramLabel = "DIR", description = "Where tables are kept between runs. Default: benchmarks/data.")
    private Path data = Workspace.checkout().resolve("benchmarks/data");

    @Option(names = "--rows", paramLabel = "ROW", split = ",", description = "Default: all of ${COMPLETION-CANDIDATES}.")
    private @Nullable Set<Row> rows;

    @Option(names = "--runs", paramLabel = "N", description = "Timed runs behind each figure. Default: each row's own number.")
    private @Nullable Integer runs;

    @Option(names = "--small", description = "Small tables and one run, to try the benchmark out.")
    private boolean small;

    @Option(names = "--prepare", description = "Builds, installs the peers and makes the tables, but times nothing.")
    private boolean prepare;

    @Option(names = "--help", usageHelp = true, description = "Prints this.")
    boolean help;

    public static void main(String[] arguments)
    {
        System.exit(new CommandLine(new Benchmark()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
    }

    @Override
    public Integer call()
            throws Exception
    {
        if (runs != null && runs < 1) {
            System.err.println("--runs must be 1 or more, not " + runs);
            return CommandLine.ExitCode.USAGE;
        }
        Set<Row> chosen = rows == null ? EnumSet.allOf(Row.class) : EnumSet.copyOf(rows);
        Folders folders = new Folders(Path.of(System.getProperty("benchmark.caller", "")).resolve(data));
        Servers servers = new Servers(folders);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            servers.close();
            folders.deleteScratch();
        }));
        Tables tables = new Tables(folders, servers, small);
        for (Row row : chosen) {
            row.prepare(tables);
        }
        if (prepare) {
            return CommandLine.ExitCode.OK;
        }
        servers.keepOnly(Set.of());
        if (chosen.contains(Row.DEEP_MINIO)) {
            servers.useBuckets(tables.buckets());
        }

        Report report = new Report(folders.data(), small);
        runAll(chosen, new Stage(folders, servers, tables, new Race(runs, small), report));
        System.out.print(report.markdown());
        return report.hasFailures() ? CommandLine.ExitCode.SOFTWARE : CommandLine.ExitCode.OK;
    }

    private static void runAll(Set<Row> rows, Stage stage)
    {
        ShallowClones shallow = new ShallowClones(stage);
        Set<Row> remaining = EnumSet.copyOf(rows);
        for (Row row : rows) {
            stage.servers().keepOnly(remaining.stream().flatMap(later -> later.servers().stream()).collect(toSet()));
            remaining.remove(row);
            Progress.say("Row " + row);
            try {
                run(row, stage, shallow);
            }
            catch (Exception | AssertionError e) {
                e.printStackTrace();
                stage.report().addFailure(row, e);
                stage.servers().forgetDead();
            }
        }
        Progress.say("Done");
    }

    private static void run(Row row, Stage stage, ShallowClones shallow)
            throws Exception
    {
        switch (row) {
            case DEEP_MINIO -> new DeepCloneOnMinio(stage).run();
            case DEEP_LOCAL -> new DeepCloneOnDisk(stage).run();
            case SHALLOW_FEW -> shallow.few();
            case SHALLOW_100K -> shallow.medium();
            case SHALLOW_1M -> shallow.large();
            case REFRESH -> new Refreshes(stage).run(shallow.ourLargeClone());
            case SHALLOW_10M -> shallow.huge();
            case QUERY_DAY -> new PlanningQueries(stage).oneDay();
            case QUERY_ID -> new PlanningQueries(stage).oneId();
            case TPCH -> new TpchQueries(stage).run();
            case CTAS -> new Writes(stage).createTableAs();
            case MERGE -> new Writes(stage).merge();
        }
    }
}
