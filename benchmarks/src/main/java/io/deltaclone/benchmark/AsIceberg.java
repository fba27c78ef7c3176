package io.deltaclone.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.io.MoreFiles;
import org.jspecify.annotations.Nullable;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

import static io.deltaclone.benchmark.Step.NOTHING;
import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Clones a large Delta table to Iceberg, and refreshes such a clone. Trino's Iceberg connector checks each result.
 */
final class AsIceberg
{
    private static final int WARM_UPS = 10;
    private static final JsonMapper JSON = new JsonMapper();

    private final Stage stage;
    private final Deque<Path> commits = new ArrayDeque<>();
    private final Path changing;
    private final Path clone;
    private @Nullable Timings largeClone;

    AsIceberg(Stage stage)
    {
        this.stage = stage;
        this.changing = stage.folders().fresh("changing");
        this.clone = stage.folders().fresh("iceberg");
    }

    void large(Timings deltaClone)
            throws Exception
    {
        stage.report().add(cloning(stage.tables().large()), largeClone(), deltaClone, Target.within(4));
    }

    void refresh()
            throws Exception
    {
        Timings whole = largeClone();
        timeRefreshes(stage.tables().medium(), Runs.warmUps(WARM_UPS));
        LargeTable table = stage.tables().large();
        stage.report().add(refreshing(table), timeRefreshes(table, new Runs(1, 4, 4)), whole, Target.timesFaster(5));
    }

    private Timings largeClone()
            throws Exception
    {
        if (largeClone == null) {
            timeClones(stage.tables().medium(), Runs.warmUps(WARM_UPS));
            LargeTable table = stage.tables().large();
            largeClone = new Timings("our Iceberg clone of " + table.size(), timeClones(table, new Runs(1, 5, 5)).seconds());
        }
        return largeClone;
    }

    private Timings timeClones(LargeTable table, Runs runs)
            throws Exception
    {
        Trino cloner = stage.servers().cloner();
        cloner.register(table.folder());
        Step query = Step.once(() -> assertThat(cloner.sql(table.dayQuery(inIceberg("")))).isEqualTo(table.dayAnswer()));
        Contestant ours = new Contestant(cloner.name(), runs, cloner::forgetLogs, NOTHING, () -> cloneFrom(table.folder()), () -> {
            checkTotals(table);
            query.run();
            dropClone();
        });
        return stage.race().run(cloning(table), List.of(table.folder()), ours).getFirst();
    }

    private Timings timeRefreshes(LargeTable table, Runs runs)
            throws Exception
    {
        Trino cloner = stage.servers().cloner();
        Step files = Step.once(() -> checkLastCommit(commits.getFirst()));
        Contestant ours = new Contestant(
                cloner.name(),
                runs,
                cloner::forgetLogs,
                () -> changeSource(table),
                () -> cloner.sql("CALL system.refresh_clone('%s')".formatted(Trino.table(clone))),
                () -> {
                    checkTotals(table);
                    files.run();
                    commits.removeFirst();
                });
        Timings timings = stage.race().run(refreshing(table), List.of(changing, clone), ours).getFirst();
        dropBoth();
        return timings;
    }

    // Makes the next of the commits that large_table.py has prepared, in a copy of the table's log.
    private void changeSource(LargeTable table)
            throws Exception
    {
        if (commits.isEmpty()) {
            dropBoth();
            Programs.run("cp", "-r", table.folder().resolve("_delta_log"), Files.createDirectory(changing));
            stage.servers().cloner().register(changing);
            cloneFrom(changing);
            MoreFiles.listFiles(table.folder().resolve("_further_commits")).stream()
                    .filter(file -> file.toString().endsWith(".json"))
                    .sorted()
                    .forEach(commits::add);
        }
        Path commit = commits.getFirst();
        Path checksum = commit.resolveSibling(MoreFiles.getNameWithoutExtension(commit) + ".crc");
        Programs.run("cp", commit, checksum, changing.resolve("_delta_log"));
    }

    private void cloneFrom(Path source)
            throws Exception
    {
        stage.servers().cloner().sql("CALL system.shallow_clone(source => '%s', target => '%s', location => %s, format => 'iceberg')"
                .formatted(Trino.table(source), Trino.table(clone), Trino.location(clone)));
    }

    private void checkTotals(LargeTable table)
            throws Exception
    {
        String query = "SELECT sum(existing_data_files_count), sum(existing_rows_count) FROM " + inIceberg("$manifests");
        assertThat(stage.servers().cloner().sql(query)).as("files and rows in the manifests")
                .containsExactly(row(table.facts().files(), table.facts().rows()));
    }

    private void checkLastCommit(Path commit)
            throws Exception
    {
        List<String> added = new ArrayList<>();
        List<String> named = new ArrayList<>();
        for (String line : Files.readAllLines(commit)) {
            JsonNode action = JSON.readTree(line);
            JsonNode path = action.findPath("path");
            if (path.isTextual()) {
                String file = "file://" + changing.resolve(path.asText());
                named.add(Trino.literal(file));
                if (action.has("add")) {
                    added.add(file);
                }
            }
        }
        String query = "SELECT file_path FROM %s WHERE file_path IN (%s)".formatted(inIceberg("$files"), String.join(", ", named));
        assertThat(stage.servers().cloner().sql(query)).as("of the commit's files, those in the clone")
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(added.stream().map(file -> row(file)).toList());
    }

    private String inIceberg(String suffix)
    {
        return "iceberg.bench.\"%s%s\"".formatted(clone.getFileName(), suffix);
    }

    private void dropClone()
            throws Exception
    {
        Trino cloner = stage.servers().cloner();
        cloner.sql("DROP TABLE " + inIceberg(""));
        cloner.sql("CALL system.maintain_clones('bench')");
    }

    private void dropBoth()
            throws Exception
    {
        commits.clear();
        if (Files.exists(changing)) {
            dropClone();
            stage.servers().cloner().dropAndDelete(changing);
        }
    }

    private static String cloning(LargeTable table)
    {
        return "shallow clone to Iceberg, " + table.size();
    }

    private static String refreshing(LargeTable table)
    {
        return "refresh of an Iceberg clone after 100 of " + table.size() + " changed";
    }
}
