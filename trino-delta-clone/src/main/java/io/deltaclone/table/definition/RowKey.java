package io.deltaclone.table.definition;

import io.deltaclone.table.schema.DeltaField;

import java.util.List;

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

    public static String format(List<String> names)
    {
        return ColumnLists.format(names.stream().map(List::of).toList());
    }
}
