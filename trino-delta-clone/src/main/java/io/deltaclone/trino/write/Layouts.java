package io.deltaclone.trino.write;

import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.write.rule.ColumnRules;
import io.trino.spi.connector.ConnectorTableLayout;

import java.util.List;
import java.util.Optional;

import static java.util.Locale.ENGLISH;

/**
 * How the engine deals new rows out to writers.
 */
final class Layouts
{
    private Layouts() {}

    static Optional<ConnectorTableLayout> forInsert(TableDefinition table)
    {
        if (hasIdentity(table)) {
            return Optional.of(new ConnectorTableLayout(WriterPartitioning.ONE_WRITER.handle(), List.of(), false));
        }
        // The engine can deal rows only by values that it is sure to have
        if (leavesDefaultsToSink(table)) {
            return Optional.empty();
        }
        return preferring(table.partitionFields().stream().filter(column -> !ColumnRules.isComputed(table, column)).map(DeltaField::name).toList());
    }

    /**
     * Keeps a partition's rows together, for few and large files, but lets the engine spread a large partition.
     */
    static Optional<ConnectorTableLayout> preferring(List<String> partitionColumns)
    {
        return partitionColumns.isEmpty() ? Optional.empty() : Optional.of(new ConnectorTableLayout(partitionColumns.stream().map(name -> name.toLowerCase(ENGLISH)).toList()));
    }

    private static boolean hasIdentity(TableDefinition table)
    {
        return table.schema().fields().stream().anyMatch(column -> ColumnRules.isIdentity(table, column));
    }

    static boolean leavesDefaultsToSink(TableDefinition table)
    {
        return table.schema().fields().stream().anyMatch(column -> ColumnRules.hasNonLiteralDefault(table, column));
    }
}
