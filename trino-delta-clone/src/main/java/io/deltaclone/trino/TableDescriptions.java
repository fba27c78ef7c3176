package io.deltaclone.trino;

import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.trino.types.TypeMapping;
import io.deltaclone.write.rule.ColumnRules;
import io.trino.spi.connector.ColumnMetadata;

import java.util.List;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * A table's definition as the engine sees it.
 */
final class TableDescriptions
{
    private TableDescriptions() {}

    static List<ColumnMetadata> columns(TypeMapping types, TableDefinition table)
    {
        return types.columns(table).stream().map(column -> column(types, table, column)).collect(toImmutableList());
    }

    static ColumnMetadata column(TypeMapping types, TableDefinition table, Column column)
    {
        if (column.kind() != Column.Kind.TABLE || column.depth() > 0) {
            return types.describe(column);
        }
        DeltaField field = column.field();
        return ColumnMetadata.builderFrom(types.describe(column))
                .setNullable(ColumnRules.isNullableToEngine(table, field))
                .setDefaultValue(ColumnRules.defaultLiteral(table, field))
                .build();
    }
}
