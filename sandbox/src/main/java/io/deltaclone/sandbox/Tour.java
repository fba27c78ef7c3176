package io.deltaclone.sandbox;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Streams;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

/**
 * Runs a script, and shows each statement with its result.
 */
final class Tour
{
    private Tour() {}

    static void run(Cluster cluster, Path script)
            throws IOException, SQLException
    {
        try (Connection connection = cluster.connect(); Statement statement = connection.createStatement()) {
            for (String sql : Splitter.onPattern("(?m);$").trimResults().omitEmptyStrings().split(Files.readString(script))) {
                // A comment starts a new step
                System.out.print((sql.startsWith("--") ? "\n" : "") + sql + ";");
                if (statement.execute(sql)) {
                    System.out.println();
                    printTable(readTable(statement.getResultSet()));
                }
                else {
                    long rows = statement.getLargeUpdateCount();
                    System.out.println(rows > 0 ? "  => " + rows + (rows == 1 ? " row" : " rows") : "");
                }
            }
        }
    }

    /**
     * Shows statements without running them.
     */
    static void suggest(Path script)
            throws IOException
    {
        System.out.printf("Three things to try next (docs/guides has whole jobs):%n%s%n", Files.readString(script).indent(2));
    }

    private static List<List<String>> readTable(ResultSet result)
            throws SQLException
    {
        List<String> header = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            header.add(result.getMetaData().getColumnLabel(column));
        }
        List<List<String>> table = new ArrayList<>(List.of(header));
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int column = 1; column <= header.size(); column++) {
                row.add(requireNonNullElse(result.getString(column), "NULL"));
            }
            table.add(row);
        }
        return table;
    }

    private static void printTable(List<List<String>> table)
    {
        List<Integer> widths = IntStream.range(0, table.getFirst().size())
                .mapToObj(column -> table.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
                .toList();
        List<String> lines = new ArrayList<>();
        for (List<String> row : table) {
            Stream<String> cells = Streams.zip(row.stream(), widths.stream(), (cell, width) -> Strings.padEnd(cell, width, ' '));
            lines.add(cells.collect(joining(" | ", " ", "")).stripTrailing());
        }
        lines.add(1, widths.stream().map("-"::repeat).collect(joining("-+-", "-", "-")));
        lines.forEach(System.out::println);
    }
}
