package io.deltaclone.trino.ddl;

import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.ColumnLists;
import io.deltaclone.table.definition.RowKey;
import io.deltaclone.table.definition.TableSetting;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keeps the properties that list columns in step with the schema. They hold logical names, and Spark refuses a table whose
 * {@code delta.dataSkippingStatsColumns} has a stale one.
 */
final class ListedColumns
{
    private ListedColumns() {}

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
        return edit(edit(metadata, TableSetting.STATS_COLUMNS, edit), RowKey.PROPERTY, edit);
    }

    private static Metadata edit(Metadata metadata, String property, Consumer<List<List<String>>> edit)
    {
        String text = metadata.configuration().get(property);
        if (text == null) {
            return metadata;
        }
        List<List<String>> columns = ColumnLists.parse(text);
        edit.accept(columns);
        if (columns.equals(ColumnLists.parse(text))) {
            return metadata;
        }
        Map<String, String> configuration = new HashMap<>(metadata.configuration());
        configuration.put(property, ColumnLists.format(columns));
        return metadata.withConfiguration(configuration);
    }
}
