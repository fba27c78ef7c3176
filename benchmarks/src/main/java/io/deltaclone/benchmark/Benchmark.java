package io.deltaclone.benchmark;

import io.deltaclone.interop.Workspace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Optional;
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

    @Option(names = "--from", paramLabel = "FILE", description = "Times nothing, and takes a run's saved results.json.")
    private @Nullable Path from;

    @Option(names = "--update-docs", description = "Puts these rows into the chart, the docs' figures and benchmarks/results.json.")
    private boolean updateDocs;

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
        Optional<Results> results = from == null ? measure() : Optional.of(Results.read(callersPath(from)));
        return results.isPresent() ? show(results.get()) : CommandLine.ExitCode.OK;
    }

    private int show(Results results)
            throws IOException
    {
        System.out.print(results.fullTable());
        if (updateDocs) {
            if (results.small()) {
                System.err.println("The docs were left as they are, since these figures come from --small");
                return CommandLine.ExitCode.USAGE;
            }
            Results saved = Results.read(Workspace.checkout().resolve(DocsFigures.SAVED));
            new DocsFigures(saved.updatedBy(results)).writeInto(Workspace.checkout());
        }
        return results.failures().isEmpty() ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
    }

    /**
     * Empty if it was only to prepare.
     */
    private Optional<Results> measure()
            throws Exception
    {
        Set<Row> chosen = rows == null ? EnumSet.allOf(Row.class) : EnumSet.copyOf(rows);
        Folders folders = new Folders(callersPath(data));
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
            return Optional.empty();
        }
        servers.keepOnly(Set.of());
        if (chosen.contains(Row.DEEP_MINIO)) {
            servers.useBuckets(tables.buckets());
        }

        Report report = new Report(folders.data(), small);
        runAll(chosen, new Stage(folders, servers, tables, new Race(runs, small), report));
        Results results = report.results();
        results.write(folders.data().resolve("results.json"));
        return Optional.of(results);
    }

    private static Path callersPath(Path path)
    {
        return Path.of(System.getProperty("benchmark.caller", "")).resolve(path);
    }

    private static void runAll(Set<Row> rows, Stage stage)
    {
        ShallowClones shallow = new ShallowClones(stage);
        AsIceberg asIceberg = new AsIceberg(stage);
        Set<Row> remaining = EnumSet.copyOf(rows);
        for (Row row : rows) {
            stage.servers().keepOnly(remaining.stream().flatMap(later -> later.servers().stream()).collect(toSet()));
            remaining.remove(row);
            stage.report().start(row);
            try {
                run(row, stage, shallow, asIceberg);
            }
            catch (Exception | AssertionError e) {
                e.printStackTrace();
                stage.report().addFailure(e);
                stage.servers().forgetDead();
            }
        }
        Progress.say("Done");
    }

    private static void run(Row row, Stage stage, ShallowClones shallow, AsIceberg asIceberg)
            throws Exception
    {
        switch (row) {
            case DEEP_MINIO -> new DeepCloneOnMinio(stage).run();
            case DEEP_WORKERS -> new DeepCloneOnWorkers(stage).run();
            case DEEP_LOCAL -> new DeepCloneOnDisk(stage).run();
            case VERIFY -> new Verification(stage).run();
            case SHALLOW_FEW -> shallow.few();
            case SHALLOW_100K -> shallow.medium();
            case SHALLOW_1M -> shallow.large();
            case REFRESH -> new Refreshes(stage).run(shallow.ourLargeClone());
            case ICEBERG_1M -> asIceberg.large(shallow.ourLargeClone());
            case ICEBERG_REFRESH -> asIceberg.refresh();
            case SHALLOW_10M -> shallow.huge();
            case QUERY_DAY -> new PlanningQueries(stage).oneDay();
            case QUERY_ID -> new PlanningQueries(stage).oneId();
            case TPCH -> new TpchQueries(stage).run();
            case TPCH_22 -> new TpchSuite(stage).run();
            case CTAS -> new Writes(stage).createTableAs();
            case MERGE -> new Writes(stage).merge();
            case PUBLISH -> new Branches(stage).publish();
            case CHANGES -> new Branches(stage).changes();
            case SCHEMA -> new Schemas(stage, stage.race().isSmall()).run();
            case DISTANT_CLONE -> new DistantClones(stage, row).againstSpark();
            case DISTANT_SCHEMA -> new DistantSchemas(stage, row).cloneRefreshAndDrop();
            case DISTANT_CROWD -> new DistantClones(stage, row).besideOthers();
            case DISTANT_LISTING -> new DistantSchemas(stage, row).listAndMaintain();
        }
    }
}
