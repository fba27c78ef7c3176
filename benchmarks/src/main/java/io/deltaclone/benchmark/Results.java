package io.deltaclone.benchmark;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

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

    /**
     * The rows that a later run has measured or failed at are replaced. The others stay, with the machine that they are from.
     */
    Results updatedBy(Results later)
    {
        Set<Row> replaced = Stream.concat(later.comparisons.stream().map(Comparison::row), later.failures.stream().map(Failure::row))
                .collect(toSet());
        Stream<Comparison> kept = comparisons.stream().filter(found -> !replaced.contains(found.row())).map(found -> {
            String machine = requireNonNullElse(found.hardware(), hardware);
            return found.measuredOn(machine.equals(later.hardware) ? null : machine);
        });
        return new Results(
                later.hardware,
                later.small,
                Stream.concat(kept, later.comparisons.stream()).sorted(comparing(Comparison::row)).toList(),
                Stream.concat(failures.stream().filter(failure -> !replaced.contains(failure.row())), later.failures.stream()).toList());
    }

    String machines()
    {
        SetMultimap<String, String> rows = LinkedHashMultimap.create();
        for (Comparison found : comparisons) {
            Optional.ofNullable(found.hardware()).ifPresent(machine -> rows.put(machine, "`" + found.row() + "`"));
        }
        return hardware + rows.keySet().stream()
                .map(machine -> " The figures of %s are from a run on %s".formatted(String.join(", ", rows.get(machine)), machine))
                .collect(joining());
    }

    String fullTable()
    {
        String lines = Stream.concat(comparisons.stream().map(Results::line), failures.stream().map(Results::line)).collect(joining("\n"));
        return """
               %s%s

               | Work | Caches | Ours (runs) | Against | Its (runs) | Ratio (95%% interval) | Target | Result |
               |---|---|---|---|---|---|---|---|
               %s
               """.formatted(machines(), small ? " Small tables: the targets are not meant for them." : "", lines);
    }

    static String line(Comparison found)
    {
        return cells(
                found.work(),
                found.cache().toString(),
                found.text(found.ours()),
                found.peer(),
                found.text(found.theirs()),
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
