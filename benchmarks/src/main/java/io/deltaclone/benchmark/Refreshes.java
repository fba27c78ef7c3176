package io.deltaclone.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.io.MoreFiles;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

import static io.deltaclone.interop.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Refreshes a clone after each of the further commits that large_table.py has prepared.
 */
final class Refreshes
{
    private static final JsonMapper JSON = new JsonMapper();

    private final Stage stage;
    private final Trino cloner;
    private final Deque<Path> commits = new ArrayDeque<>();
    private final Path source;
    private final Path clone;

    Refreshes(Stage stage)
            throws Exception
    {
        this.stage = stage;
        this.cloner = stage.servers().cloner();
        this.source = stage.folders().fresh("changing");
        this.clone = stage.folders().fresh("refreshed");
    }

    void run(Timings fullClone)
            throws Exception
    {
        time(stage.tables().medium(), Runs.warmUps(20));
        LargeTable table = stage.tables().large();
        stage.report().add(work(table), time(table, new Runs(1, 7, 7)), fullClone, Target.timesFaster(10));
    }

    private Timings time(LargeTable table, Runs runs)
            throws Exception
    {
        Contestant ours = new Contestant(
                cloner.name(),
                runs,
                cloner::forgetLogs,
                () -> changeSource(table),
                () -> cloner.sql("CALL system.refresh_clone('%s')".formatted(Trino.table(clone))),
                this::checkLastCommit);
        Timings timings = stage.race().run(work(table), List.of(source, clone), ours).getFirst();
        assertThat(cloner.sql("SELECT count(*) FROM " + Trino.table(clone))).containsExactly(row(table.facts().rows()));
        deleteBoth();
        return timings;
    }

    private void changeSource(LargeTable table)
            throws IOException, SQLException
    {
        if (commits.isEmpty()) {
            deleteBoth();
            // The kept table stays as it is.
            Programs.run("cp", "-r", table.folder().resolve("_delta_log"), Files.createDirectory(source));
            cloner.register(source);
            cloner.clone("shallow_clone", source, clone);
            commits.addAll(commitsIn(table.folder().resolve("_further_commits")));
        }
        Path commit = commits.removeFirst();
        for (String extension : List.of(".json", ".crc")) {
            String name = MoreFiles.getNameWithoutExtension(commit) + extension;
            Files.copy(commit.resolveSibling(name), source.resolve("_delta_log").resolve(name));
        }
    }

    private void checkLastCommit()
            throws IOException
    {
        assertThat(lastChanges(clone)).as("the refresh's file actions").isNotEmpty().containsExactlyInAnyOrderElementsOf(lastChanges(source));
    }

    private void deleteBoth()
            throws SQLException
    {
        commits.clear();
        if (Files.exists(source)) {
            cloner.dropAndDelete(clone);
            cloner.dropAndDelete(source);
        }
    }

    private static List<String> lastChanges(Path table)
            throws IOException
    {
        List<String> changes = new ArrayList<>();
        for (String line : Files.readAllLines(commitsIn(table.resolve("_delta_log")).getLast())) {
            JsonNode action = JSON.readTree(line);
            for (String kind : List.of("add", "remove")) {
                if (action.has(kind)) {
                    String path = action.path(kind).path("path").asText();
                    changes.add(kind + " " + path.substring(path.lastIndexOf('/') + 1));
                }
            }
        }
        return changes;
    }

    private static List<Path> commitsIn(Path folder)
            throws IOException
    {
        return MoreFiles.listFiles(folder).stream().filter(file -> file.getFileName().toString().matches("\\d{20}\\.json")).sorted().toList();
    }

    private static String work(LargeTable table)
    {
        return "refresh after 100 of " + table.size() + " changed";
    }
}
