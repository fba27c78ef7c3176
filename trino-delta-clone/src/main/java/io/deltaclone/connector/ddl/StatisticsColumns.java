package io.deltaclone.connector.ddl;

import io.deltaclone.log.action.Metadata;
import io.deltaclone.log.feature.TableSetting;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.util.stream.Collectors.joining;

/**
 * Keeps {@code delta.dataSkippingStatsColumns} in step with the schema. It holds logical names, and Spark refuses a table where one is stale.
 */
final class StatisticsColumns
{
    // A name, bare or in backticks, and the separator after it
    private static final Pattern NAME = Pattern.compile("\\G\\s*(?:`((?:[^`]|``)*+)`|([^.,`\\s]+))\\s*([.,]|$)");

    private StatisticsColumns() {}

    static Metadata rename(Metadata metadata, List<String> path, String newName)
    {
        return edit(metadata, columns -> columns.stream().filter(column -> FieldPaths.startsWith(column, path)).forEach(column -> column.set(path.size() - 1, newName)));
    }

    static Metadata drop(Metadata metadata, List<String> path)
    {
        return edit(metadata, columns -> columns.removeIf(column -> FieldPaths.startsWith(column, path)));
    }

    private static Metadata edit(Metadata metadata, Consumer<List<List<String>>> edit)
    {
        String text = metadata.configuration().get(TableSetting.STATS_COLUMNS);
        if (text == null) {
            return metadata;
        }
        List<List<String>> columns = parse(text);
        edit.accept(columns);
        if (columns.equals(parse(text))) {
            return metadata;
        }
        Map<String, String> configuration = new HashMap<>(metadata.configuration());
        configuration.put(TableSetting.STATS_COLUMNS, columns.stream()
                .map(column -> column.stream().map(StatisticsColumns::quote).collect(joining(".")))
                .collect(joining(",")));
        return metadata.withConfiguration(configuration);
    }

    private static List<List<String>> parse(String text)
    {
        List<List<String>> columns = new ArrayList<>();
        List<String> column = new ArrayList<>();
        Matcher name = NAME.matcher(text);
        while (name.find()) {
            column.add(name.group(1) == null ? name.group(2) : name.group(1).replace("``", "`"));
            if (!name.group(3).equals(".")) {
                columns.add(column);
                column = new ArrayList<>();
            }
        }
        return columns;
    }

    private static String quote(String name)
    {
        return name.matches("[A-Za-z_]\\w*") ? name : "`" + name.replace("`", "``") + "`";
    }
}
