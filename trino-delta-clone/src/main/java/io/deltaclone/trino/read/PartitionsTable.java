package io.deltaclone.trino.read;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.ColumnSummary;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.scan.skipping.FileSkipper;
import io.deltaclone.scan.skipping.FileStatistics;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.trino.types.TypeMapping;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.trino.spi.type.BigintType.BIGINT;

/**
 * {@code "t$partitions"}: a row for each partition, with what the statistics of its files say.
 */
final class PartitionsTable
        implements MetadataTable
{
    private final TypeMapping types;

    @Inject
    PartitionsTable(TypeMapping types)
    {
        this.types = types;
    }

    @Override
    public String suffix()
    {
        return "partitions";
    }

    @Override
    public SystemTable open(ConnectorSession session, OpenDeltaTable table)
    {
        Snapshot snapshot = table.snapshot();
        List<Column> keys = snapshot.definition().partitionFields().stream().map(Column::of).toList();
        List<Column> data = snapshot.definition().dataFields().stream().map(Column::of).filter(FileSkipper::canSkipBy).toList();

        List<ColumnMetadata> columns = new ArrayList<>();
        if (!keys.isEmpty()) {
            columns.add(new ColumnMetadata("partition", rowOf(keys, types::shown)));
        }
        columns.add(new ColumnMetadata("file_count", BIGINT));
        columns.add(new ColumnMetadata("total_size", BIGINT));
        if (!data.isEmpty()) {
            columns.add(new ColumnMetadata("data", rowOf(data, column -> RowType.rowType(
                    RowType.field("min", types.shown(column)),
                    RowType.field("max", types.shown(column)),
                    RowType.field("null_count", BIGINT)))));
        }
        return new RowStreamTable(new ConnectorTableMetadata(nameFor(table), columns), (_, _, accessControl) -> {
            WholeTableAccess.check(accessControl, table.table().name(), snapshot.definition(), "list the partitions of");
            return keys.isEmpty() ? Stream.empty() : rows(snapshot, keys, data);
        });
    }

    private static Type rowOf(List<Column> columns, Function<Column, Type> type)
    {
        return RowType.from(columns.stream().map(column -> RowType.field(column.name(), type.apply(column))).toList());
    }

    private static Stream<List<Object>> rows(Snapshot snapshot, List<Column> keys, List<Column> data)
    {
        ColumnMapping mapping = snapshot.definition().mapping();
        FileStatistics.Parser parser = new FileStatistics.Parser(data, snapshot.definition());
        // By value, since writers spell the same one in several ways
        Map<List<Optional<Object>>, Partition> partitions = new LinkedHashMap<>();
        try (Stream<AddFile> files = snapshot.files()) {
            files.forEach(add -> {
                DataFile file = DataFile.of(add);
                partitions.computeIfAbsent(keys.stream().map(key -> Optional.ofNullable(file.valueOf(key, snapshot.root(), mapping))).toList(), _ -> new Partition(data))
                        .add(add.size(), parser.parse(add.stats()));
            });
        }
        return partitions.entrySet().stream().map(entry -> entry.getValue().toRow(entry.getKey()));
    }

    private static final class Partition
    {
        private final List<ColumnSummary> columns;
        private long files;
        private long bytes;

        Partition(List<Column> data)
        {
            columns = data.stream().map(column -> new ColumnSummary(column.field().type())).toList();
        }

        void add(long size, FileStatistics statistics)
        {
            files++;
            bytes += size;
            for (int column = 0; column < columns.size(); column++) {
                columns.get(column).add(statistics, column);
            }
        }

        List<Object> toRow(List<Optional<Object>> key)
        {
            List<Object> row = new ArrayList<>(List.of(key, files, bytes));
            if (!columns.isEmpty()) {
                row.add(columns.stream().map(column -> List.of(column.minimum(), column.maximum(), column.nulls())).toList());
            }
            return row;
        }
    }
}
