package io.deltaclone.benchmark;

import com.fasterxml.jackson.databind.json.JsonMapper;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * All that one run found. Saved as JSON, it is enough to print the table and draw the chart again.
 */
record Results(String hardware, boolean small, List<Comparison> comparisons, List<Failure> failures)
{
    record Failure(Row row, String reason) {}

    static Results read(Path file)
            throws IOException
    {
        return new JsonMapper().readValue(file.toFile(), Results.class);
    }

    void write(Path file)
            throws IOException
    {
        Files.writeString(file, new JsonMapper().writerWithDefaultPrettyPrinter().writeValueAsString(this) + "\n");
    }

    String fullTable()
    {
        String lines = Stream.concat(comparisons.stream().map(Results::line), failures.stream().map(Results::line)).collect(joining("\n"));
        return """
               %s%s

               | Work | Caches | Our seconds (runs) | Against | Its seconds (runs) | Ratio (95%% interval) | Target | Result |
               |---|---|---|---|---|---|---|---|
               %s
               """.formatted(hardware, small ? " Small tables: the targets are not meant for them." : "", lines);
    }

    static String line(Comparison found)
    {
        return cells(
                found.work(),
                found.cache().toString(),
                found.ours().secondsAndRuns(),
                found.peer(),
                found.theirs().secondsAndRuns(),
                found.ratio() + found.interval(),
                found.target().text(),
                found.verdict());
    }

    static String line(Failure failure)
    {
        return cells(failure.row().toString(), "", "", "", "", "", "", "**failed**: " + failure.reason());
    }

    static String cells(String... cells)
    {
        return "| " + String.join(" | ", cells) + " |";
    }
}
