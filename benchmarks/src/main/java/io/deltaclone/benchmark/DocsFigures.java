package io.deltaclone.benchmark;

import com.google.common.collect.Streams;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkState;
import static io.deltaclone.benchmark.Results.cells;
import static io.deltaclone.benchmark.Row.CHANGES;
import static io.deltaclone.benchmark.Row.CTAS;
import static io.deltaclone.benchmark.Row.DEEP_LOCAL;
import static io.deltaclone.benchmark.Row.DEEP_MINIO;
import static io.deltaclone.benchmark.Row.MERGE;
import static io.deltaclone.benchmark.Row.PUBLISH;
import static io.deltaclone.benchmark.Row.QUERY_DAY;
import static io.deltaclone.benchmark.Row.QUERY_ID;
import static io.deltaclone.benchmark.Row.REFRESH;
import static io.deltaclone.benchmark.Row.SHALLOW_100K;
import static io.deltaclone.benchmark.Row.SHALLOW_10M;
import static io.deltaclone.benchmark.Row.SHALLOW_1M;
import static io.deltaclone.benchmark.Row.SHALLOW_FEW;
import static io.deltaclone.benchmark.Row.TPCH;
import static io.deltaclone.benchmark.Row.TPCH_22;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

/**
 * What the docs show of a run: a chart and a short table on the performance page, and a shorter one in the README.
 */
record DocsFigures(Results results)
{
    static final String SAVED = "benchmarks/results.json";

    private static final List<Row> ON_THE_PAGE = List.of(
            SHALLOW_FEW,
            SHALLOW_100K,
            SHALLOW_1M,
            SHALLOW_10M,
            REFRESH,
            Row.ICEBERG_1M,
            Row.ICEBERG_REFRESH,
            DEEP_LOCAL,
            DEEP_MINIO,
            Row.DEEP_WORKERS,
            Row.VERIFY,
            QUERY_DAY,
            QUERY_ID,
            TPCH,
            TPCH_22,
            CTAS,
            MERGE,
            PUBLISH,
            CHANGES,
            Row.DISTANT_CLONE);
    private static final List<Row> WHOLE_ON_THE_PAGE = List.of(Row.SCHEMA, Row.DISTANT_SCHEMA, Row.DISTANT_LISTING);
    private static final List<Row> IN_THE_README = List.of(SHALLOW_FEW, SHALLOW_1M, REFRESH, QUERY_ID);
    private static final String START = "<!-- written by bin/benchmark -->\n";
    private static final String END = "<!-- end of what bin/benchmark writes -->";

    void writeInto(Path checkout)
            throws IOException
    {
        results.write(checkout.resolve(SAVED));
        List<Comparison> againstOthers = chosen(ON_THE_PAGE).stream().filter(not(Comparison::againstOurselves)).toList();
        Files.writeString(checkout.resolve("docs/performance.svg"), Chart.draw(againstOthers));
        replaceFigures(checkout.resolve("docs/performance.md"), pageFigures());
        replaceFigures(checkout.resolve("README.md"), readmeFigures());
    }

    /**
     * The times of each row's first piece of work, against each of its peers. Warm caches come first, where a row has both.
     */
    private List<Comparison> chosen(List<Row> rows)
    {
        return rows.stream()
                .flatMap(row -> of(row).limit(1))
                .flatMap(first -> of(first.row()).filter(other -> other.work().equals(first.work()) && other.cache() == first.cache()))
                .filter(Comparison::timed)
                .toList();
    }

    private Stream<Comparison> of(Row row)
    {
        return results.comparisons().stream().filter(found -> found.row() == row);
    }

    private String readmeFigures()
    {
        return "| Work | Seconds | Against | Its seconds |\n|---|---|---|---|\n" + chosen(IN_THE_README).stream()
                .map(found -> cells(work(found), found.ours().seconds(), found.peer(), found.theirs().seconds()) + "\n")
                .collect(joining());
    }

    private String pageFigures()
    {
        String table = Streams.concat(chosen(ON_THE_PAGE).stream(), of(TPCH_22).skip(1), WHOLE_ON_THE_PAGE.stream().flatMap(this::of))
                .filter(Comparison::timed)
                .map(found -> cells(
                        work(found),
                        found.ours().seconds(),
                        found.peer(),
                        found.theirs().seconds(),
                        found.ratio(),
                        found.target().text() + ": " + found.verdict()))
                .collect(joining("\n"));
        return """
               | Work | Seconds | Against | Its seconds | Ratio | Target |
               |---|---|---|---|---|---|
               %s

               %sThese are medians, measured on %s

               %s""".formatted(table, counts(), results.machines(), tally());
    }

    private String counts()
    {
        String table = results.comparisons().stream()
                .filter(not(Comparison::timed))
                .map(found -> cells(
                        work(found),
                        found.text(found.ours()),
                        found.peer(),
                        found.theirs().count(),
                        found.target().text() + ": " + found.verdict()) + "\n")
                .collect(joining());
        return table.isEmpty() ? "" : "| Work | Count | Against | Its count | Target |\n|---|---|---|---|---|\n" + table + "\n";
    }

    // The short table leaves comparisons out, so this accounts for all of them: no miss and no failure goes unsaid.
    private String tally()
    {
        List<Comparison> missed = results.comparisons().stream().filter(not(Comparison::meetsTarget)).toList();
        List<Comparison> clearlyMissed = missed.stream().filter(not(Comparison::withinNoise)).toList();
        StringBuilder text = new StringBuilder("Of all %s comparisons, %s met the target, %s missed within noise and %s beyond it.\n"
                .formatted(
                        results.comparisons().size(),
                        results.comparisons().size() - missed.size(),
                        missed.size() - clearlyMissed.size(),
                        clearlyMissed.size()));
        for (Comparison miss : clearlyMissed) {
            text.append("\n- Missed beyond noise: %s, against %s (%s).\n".formatted(
                    work(miss),
                    miss.peer(),
                    miss.timed() ? miss.ratio() : miss.text(miss.ours())));
        }
        for (Row row : Row.values()) {
            if (of(row).findAny().isEmpty() || results.failures().stream().anyMatch(failure -> failure.row() == row)) {
                text.append("\n- The row `%s` failed, or was not run.\n".formatted(row));
            }
        }
        return text.toString();
    }

    static String work(Comparison found)
    {
        return found.work() + (found.cache() == Cache.WARM ? "" : ", caches dropped");
    }

    private static void replaceFigures(Path page, String figures)
            throws IOException
    {
        String text = Files.readString(page);
        int start = text.indexOf(START);
        int end = text.indexOf(END);
        checkState(0 <= start && start < end, "%s lacks the lines %s and %s", page, START.strip(), END);
        Files.writeString(page, text.substring(0, start) + START + "\n" + figures + "\n" + text.substring(end));
    }
}
