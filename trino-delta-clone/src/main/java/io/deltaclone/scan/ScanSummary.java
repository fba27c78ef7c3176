package io.deltaclone.scan;

import com.google.common.collect.ImmutableMap;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.ColumnSummary;
import io.deltaclone.scan.skipping.DistinctBounds;
import io.deltaclone.scan.skipping.FileSkipper;
import io.deltaclone.scan.skipping.FileStatistics;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.value.PartitionValues;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.DoubleRange;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.StatsUtil;
import io.trino.spi.statistics.TableStatistics;

import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the log says about the rows of a scan, gathered in one pass over its files.
 *
 * @param rows exact for the selected files; absent if one of them has no row count
 */
public record ScanSummary(OptionalLong rows, Map<Column, ColumnStatistics> columns)
{
    private static final int MAX_COUNTED_PARTITIONS = 100_000;

    static ScanSummary gather(TableHandle table, Snapshot snapshot, Set<Column> columns)
    {
        TableDefinition definition = table.definition();
        List<Column> stored = columns.stream().filter(column -> !column.partitions(definition)).toList();
        List<ColumnSummary> summaries = stored.stream().map(column -> new ColumnSummary(column.leaf().type())).toList();
        List<PartitionSummary> partitions = columns.stream()
                .filter(column -> column.partitions(definition))
                .map(column -> new PartitionSummary(column, column.field().physicalName(definition.mapping()), new ColumnSummary(column.field().type()), new HashSet<>()))
                .toList();
        List<DistinctBounds> distinct = stored.stream().map(column -> new DistinctBounds(column, table.selection().hint())).toList();
        FileStatistics.Parser parser = new FileStatistics.Parser(stored, definition);

        long liveRows = 0;
        long physicalRows = 0;
        long limit = table.selection().limit().orElse(Long.MAX_VALUE);
        try (Stream<AddFile> files = new FileSkipper(table.root(), definition, table.selection().filter()).files(snapshot, true)) {
            Iterator<AddFile> iterator = files.iterator();
            while (liveRows < limit && iterator.hasNext()) {
                AddFile file = iterator.next();
                FileStatistics statistics = parser.parse(file.stats());
                long rows = (stored.isEmpty() ? file.physicalRows() : statistics.rows()).orElse(-1);
                if (rows < file.deletedRows()) {
                    return new ScanSummary(OptionalLong.empty(), Map.of());
                }
                physicalRows += rows;
                liveRows += rows - file.deletedRows();
                for (int column = 0; column < stored.size(); column++) {
                    summaries.get(column).add(statistics, column);
                    distinct.get(column).add(statistics, column);
                }
                partitions.forEach(partition -> partition.add(file, rows));
            }
        }

        ImmutableMap.Builder<Column, ColumnStatistics> result = ImmutableMap.builder();
        for (int column = 0; column < stored.size(); column++) {
            result.put(stored.get(column), describe(stored.get(column), summaries.get(column), physicalRows, distinct.get(column).estimate()));
        }
        for (PartitionSummary partition : partitions) {
            Estimate values = partition.values().size() < MAX_COUNTED_PARTITIONS ? Estimate.of(partition.values().size()) : Estimate.unknown();
            result.put(partition.column(), describe(partition.column(), partition.summary(), physicalRows, values));
        }
        return new ScanSummary(OptionalLong.of(liveRows), result.buildOrThrow());
    }

    /**
     * Whether another pass for these columns would tell nothing new.
     */
    boolean covers(Set<Column> wanted)
    {
        return rows.isEmpty() || columns.keySet().containsAll(wanted);
    }

    public TableStatistics toTableStatistics()
    {
        return rows.isEmpty() ? TableStatistics.empty() : new TableStatistics(Estimate.of((double) rows.getAsLong()), ImmutableMap.copyOf(columns));
    }

    private static ColumnStatistics describe(Column column, ColumnSummary summary, long rows, Estimate distinct)
    {
        if (rows == 0) {
            return new ColumnStatistics(Estimate.zero(), Estimate.zero(), Estimate.zero(), Optional.empty());
        }
        Estimate nulls = summary.nulls().isPresent() ? Estimate.of(Math.min(1, (double) summary.nulls().getAsLong() / rows)) : Estimate.unknown();
        Optional<DoubleRange> range = Optional.empty();
        if (summary.minimum().isPresent() && summary.maximum().isPresent()) {
            OptionalDouble low = StatsUtil.toStatsRepresentation(column.type(), summary.minimum().get());
            OptionalDouble high = StatsUtil.toStatsRepresentation(column.type(), summary.maximum().get());
            if (low.isPresent() && high.isPresent() && low.getAsDouble() <= high.getAsDouble()) {
                range = Optional.of(new DoubleRange(low.getAsDouble(), high.getAsDouble()));
            }
        }
        return new ColumnStatistics(nulls, summary.nulls().orElse(0) == rows ? Estimate.zero() : distinct, Estimate.unknown(), range);
    }

    private record PartitionSummary(Column column, String physicalName, ColumnSummary summary, Set<String> values)
    {
        void add(AddFile file, long rows)
        {
            String text = PartitionValues.find(file.partitionValues(), physicalName);
            if (text != null && values.contains(text)) {
                return;
            }
            Object value = PartitionValues.parse(column.field(), text);
            summary.addConstant(value, rows);
            if (text != null && value != null && values.size() < MAX_COUNTED_PARTITIONS) {
                values.add(text);
            }
        }
    }
}
