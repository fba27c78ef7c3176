package io.deltaclone.write.statistics;

import io.airlift.slice.Slice;
import io.deltaclone.format.parquet.ParquetFooter;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.Protocol;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;

/**
 * Turns the footers of files with one schema into the log's statistics, in those files' own names and types. Thread-safe.
 */
public final class FooterStatistics
{
    private final TableDefinition table;
    private final List<StatisticsColumn> columns;

    public FooterStatistics(DeltaStruct schema)
    {
        this.table = new TableDefinition(Protocol.DEFAULT, Metadata.newTable(schema, List.of(), Map.of(), Optional.empty()));
        // A footer counts the nulls within a list or a map, not the rows in which it is null
        this.columns = StatisticsColumn.select(table, List.of()).stream().filter(column -> column.type() instanceof Primitive || column.type() instanceof Decimal).toList();
    }

    public Slice of(ParquetFooter footer)
    {
        StatisticsCollector collector = new StatisticsCollector(table, columns);
        collector.add(footer);
        return utf8Slice(collector.toJson());
    }
}
