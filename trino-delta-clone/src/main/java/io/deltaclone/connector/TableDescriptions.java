package io.deltaclone.connector;

import io.deltaclone.log.TableDefinition;
import io.deltaclone.read.Column;
import io.trino.spi.connector.ColumnMetadata;

import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * A table's definition as the engine sees it.
 */
final class TableDescriptions
{
    private TableDescriptions() {}

    static List<ColumnMetadata> columns(TableDefinition table)
    {
        return Column.all(table).stream().map(column -> column(table, column)).collect(toImmutableList());
    }

    static ColumnMetadata column(TableDefinition table, Column column)
    {
        return column.metadata();
    }
}
