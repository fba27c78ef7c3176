package io.deltaclone.table.definition;

import io.deltaclone.table.schema.DeltaField;

import java.util.List;
import java.util.Map;

/**
 * The table property that names the columns which identify a row.
 */
public final class RowKey
{
    public static final String PROPERTY = "row_key";

    private RowKey() {}

    /**
     * As the property spells them; none if the table has no key.
     */
    public static List<String> names(TableDefinition table)
    {
        return ColumnLists.parse(table.metadata().configuration().getOrDefault(PROPERTY, "")).stream()
                .map(path -> String.join(".", path))
                .toList();
    }

    public static List<DeltaField> columns(TableDefinition table)
    {
        return names(table).stream()
                .map(name -> table.schema().field(name).orElseThrow(() -> PropertyChanges.refused(PROPERTY,
                        "%s is no column of the table. List its columns, like row_key = ARRAY['%s']"
                                .formatted(name, table.schema().fields().getFirst().name()))))
                .distinct()
                .toList();
    }

    /**
     * Refuses a key among a user's properties that names no column of the resulting table.
     */
    public static void checkIfGiven(Map<String, String> properties, TableDefinition table)
    {
        if (properties.containsKey(PROPERTY)) {
            columns(table);
        }
    }

    public static String format(List<String> names)
    {
        return ColumnLists.format(names.stream().map(List::of).toList());
    }
}
