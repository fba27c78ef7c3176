package io.deltaclone.trino.ddl;

import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.ColumnLists;
import io.deltaclone.table.definition.TableSetting;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keeps {@code delta.dataSkippingStatsColumns} in step with the schema. It holds logical names, and Spark refuses a table where one is stale.
 */
final class StatisticsColumns
{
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
        List<List<String>> columns = ColumnLists.parse(text);
        edit.accept(columns);
        if (columns.equals(ColumnLists.parse(text))) {
            return metadata;
        }
        Map<String, String> configuration = new HashMap<>(metadata.configuration());
        configuration.put(TableSetting.STATS_COLUMNS, ColumnLists.format(columns));
        return metadata.withConfiguration(configuration);
    }
}
