package io.deltaclone.interop;

import com.google.common.base.Splitter;
import io.deltaclone.testing.HiveCatalogs;
import io.deltaclone.testing.Lake;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryFailedException;

import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

/**
 * Stands in for the sandbox's prompt while one page's examples run. The page gets a catalog and a /tmp of its own, under other names, and
 * the output is what Trino's CLI would show, under the page's names.
 */
final class ExampleShell
{
    private static final Pattern STATEMENT = Pattern.compile("(?ms)(.*?);( *--[^\n]*)?$");
    private static final Pattern REFUSED = Pattern.compile("-- refused: (\\w+)");
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS VV");
    private static final Pattern MESSAGE_LINE = Pattern.compile("\\S.{0,114}(?=\\s|$)|\\S+");

    private final Lake lake;
    private final String catalog = "docs_" + randomNameSuffix();
    private final String tmp;
    private Session session;

    /**
     * On its own, this is for a page that names its catalogs in full.
     */
    ExampleShell(Lake lake)
    {
        this.lake = lake;
        this.tmp = lake.newLocation() + "/";
        this.session = Session.builder(lake.runner().getDefaultSession())
                .setCatalog(catalog)
                .setSchema(Optional.empty())
                .setTimeZoneKey(UTC_KEY)
                .build();
    }

    static ExampleShell open(boolean withIceberg)
    {
        ExampleShell shell = new ExampleShell(Lake.shared());
        Lake lake = shell.lake;
        lake.addCatalog(shell.catalog, Map.of("delta.clone.registry-location", lake.newLocation()));
        if (withIceberg) {
            lake.addIcebergCatalog(shell.catalog + "_iceberg", Map.of(
                    "iceberg.catalog.type", "TESTING_FILE_METASTORE",
                    "hive.metastore.catalog.dir", "local://" + lake.folder().resolve(shell.catalog)));
        }
        return shell;
    }

    /**
     * Runs the statements, and returns their output. Each must succeed, unless a comment beside it says {@code refused: ERROR_CODE}.
     */
    String run(String script)
    {
        StringBuilder output = new StringBuilder();
        Matcher statement = STATEMENT.matcher(script);
        int end = 0;
        while (statement.find()) {
            Matcher refused = REFUSED.matcher(statement.group());
            String sql = withOwnNames(statement.group(1));
            output.append(refused.find() ? refusal(sql, refused.group(1)) : execute(sql));
            end = statement.end();
        }
        assertThat(script.substring(end)).as("text after the last semicolon").isBlank();
        return output.toString().stripTrailing() + "\n";
    }

    private String execute(String sql)
    {
        MaterializedResult result;
        try {
            result = lake.execute(session, sql);
        }
        catch (QueryFailedException e) {
            throw new AssertionError("%s\nfailed with %s: %s".formatted(sql.strip(), lake.errorCode(e).getName(), e.getMessage()), e);
        }
        result.getSetSessionProperties().forEach((name, value) -> {
            List<String> parts = Splitter.on('.').splitToList(name);
            session = Session.builder(session).setCatalogSessionProperty(parts.getFirst(), parts.getLast(), value).build();
        });
        if (result.getUpdateType().isEmpty()) {
            return table(result) + "(" + rows(result.getRowCount()) + ")\n\n";
        }
        String update = result.getUpdateType().orElseThrow();
        if (result.getUpdateCount().isPresent()) {
            return update + ": " + rows(result.getUpdateCount().orElseThrow()) + "\n";
        }
        return update + "\n" + (result.getTypes().size() > 1 ? table(result) + "(" + rows(result.getRowCount()) + ")\n\n" : "");
    }

    private String refusal(String sql, String code)
    {
        QueryFailedException failure = catchThrowableOfType(QueryFailedException.class, () -> lake.execute(session, sql));
        assertThat(failure).as("the refusal of %s", sql).isNotNull();
        assertThat(lake.errorCode(failure).getName()).as(failure.getMessage()).isEqualTo(code);
        String message = "Query failed: " + withPagesNames(failure.getMessage());
        return MESSAGE_LINE.matcher(message).results().map(line -> line.group() + "\n").collect(joining());
    }

    private String table(MaterializedResult result)
    {
        List<List<String>> columns = new ArrayList<>();
        for (String name : result.getColumnNames()) {
            int index = columns.size();
            List<Object> values = result.getMaterializedRows().stream().map(row -> row.getField(index)).toList();
            int width = values.stream().mapToInt(value -> text(value).length()).reduce(name.length(), Math::max);
            List<String> cells = new ArrayList<>();
            cells.add((" %-" + width + "s ").formatted(" ".repeat((width - name.length()) / 2) + name));
            cells.add("-".repeat(width + 2));
            values.forEach(value -> cells.add((" %" + (value instanceof Number ? "" : "-") + width + "s ").formatted(text(value))));
            columns.add(cells);
        }
        StringBuilder table = new StringBuilder();
        for (int line = 0; line < result.getRowCount() + 2; line++) {
            int index = line;
            String text = columns.stream().map(cells -> cells.get(index)).collect(joining(line == 1 ? "+" : "|"));
            table.append(text.stripTrailing()).append('\n');
        }
        return table.toString();
    }

    private String text(Object value)
    {
        return switch (value) {
            case null -> "NULL";
            case ZonedDateTime time -> TIME.format(time);
            default -> withPagesNames(value.toString());
        };
    }

    private static String rows(long count)
    {
        return count + (count == 1 ? " row" : " rows");
    }

    private String withOwnNames(String sql)
    {
        String own = sql.replace("file:///tmp/", tmp)
                .replace(" lake.", " " + catalog + ".")
                .replace(" iceberg.", " " + catalog + "_iceberg.");
        return own.contains(" hive.") ? own.replace(" hive.", " " + HiveCatalogs.beside(catalog) + ".") : own;
    }

    private String withPagesNames(String text)
    {
        // The folders and files of managed tables have random names
        return text.replace(tmp, "file:///tmp/")
                .replaceAll(Pattern.quote("file://" + lake.folder()) + "\\S*\\w", "file:///(a path)")
                .replace(catalog + "_iceberg", "iceberg")
                .replace(catalog, "lake");
    }
}
