package io.deltaclone.operation.source.iceberg;

import io.deltaclone.format.iceberg.DeltaSchema;
import io.deltaclone.format.iceberg.FileColumns;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IdentityPartitions;
import io.deltaclone.format.parquet.writer.ParquetSchema;
import io.deltaclone.operation.source.Rewrite;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import org.apache.iceberg.FileScanTask;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Says which data files Delta would read differently, and what to write in their place: those that hold a field under another name
 * than the clone's, and those that lack a column whose value Iceberg takes from their partition.
 *
 * @param misread the ways of storing columns that the clone's names don't lead to
 * @param lacksValues whether any file lacks such a column
 */
record Rewrites(IcebergSnapshot source, TableDefinition table, Footers footers, Set<FileColumns> misread, boolean lacksValues)
{
    boolean areNeeded()
    {
        return lacksValues || !misread.isEmpty();
    }

    Optional<Rewrite> of(FileScanTask task)
    {
        return footers.of(task).flatMap(columns -> {
            Map<Integer, Block> constants = constants(task, columns);
            return misread.contains(columns) || !constants.isEmpty() ? Optional.of(rewrite(task, columns, constants)) : Optional.empty();
        });
    }

    /**
     * The ids of the columns that get their values from the file's partition.
     */
    Set<Integer> filledColumns(FileScanTask task)
    {
        return footers.of(task).map(columns -> constants(task, columns).keySet()).orElse(Set.of());
    }

    /**
     * The values, by field id, that the file lacks and that are not the clone's partition values.
     */
    static Map<Integer, Block> constants(IcebergSnapshot source, Set<Integer> partitionIds, FileScanTask task, FileColumns columns)
    {
        Map<Integer, Block> constants = new HashMap<>();
        for (int id : IdentityPartitions.sourceIds(task.spec())) {
            if (!columns.holds(id) && !partitionIds.contains(id) && source.schema().findField(id) != null) {
                IdentityPartitions.constant(source, task, id).ifPresent(value -> constants.put(id, value));
            }
        }
        return constants;
    }

    private Map<Integer, Block> constants(FileScanTask task, FileColumns columns)
    {
        return constants(source, table.partitionFields().stream().map(Rewrites::idOf).collect(toImmutableSet()), task, columns);
    }

    private Rewrite rewrite(FileScanTask task, FileColumns columns, Map<Integer, Block> constants)
    {
        List<DeltaField> present = table.dataFields().stream()
                .filter(column -> columns.holds(idOf(column)) || constants.containsKey(idOf(column)))
                .toList();
        DeltaStruct written = new DeltaStruct(present.isEmpty() ? table.dataFields() : present);
        DeltaStruct stored = DeltaSchema.of(source, id -> columns.names().getOrDefault(id, "col-absent-" + id));
        List<DeltaField> read = written.fields().stream().map(column -> stored.field(column.name()).orElseThrow()).toList();
        StoragePath file = source.table().resolve(task.file().location());
        long size = task.file().fileSizeInBytes();
        // The file's own schema, which a rename or a new column leaves as it is
        String name = CopyNames.rewritten(file, size, Optional.empty(), new ParquetSchema(written, table.mapping()).message().toString());
        return new Rewrite(file, size, Optional.empty(), name, read, ColumnMapping.NAME, written, page -> {
            Block[] blocks = new Block[read.size()];
            Arrays.setAll(blocks, channel -> Optional.ofNullable(constants.get(idOf(read.get(channel))))
                    .map(value -> RunLengthEncodedBlock.create(value, page.getPositionCount()))
                    .orElseGet(() -> page.getBlock(channel)));
            return new Page(page.getPositionCount(), blocks);
        });
    }

    private static int idOf(DeltaField field)
    {
        return field.mappingId().orElseThrow();
    }
}
