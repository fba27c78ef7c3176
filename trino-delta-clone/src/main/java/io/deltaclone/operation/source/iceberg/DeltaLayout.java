package io.deltaclone.operation.source.iceberg;

import com.google.common.collect.Maps;
import io.deltaclone.format.iceberg.DeltaSchema;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.IdentityPartitions;
import io.deltaclone.format.iceberg.StoredColumns;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.schema.DeltaStruct;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * What one pass over a snapshot's manifests decides about its Delta clone. The pass refuses whatever Delta would read differently.
 */
record DeltaLayout(TableDefinition definition, FileTotals totals, boolean hasDeletes)
{
    static DeltaLayout of(IcebergSnapshot source, ParquetFiles parquet, FileWork fileWork, Runnable checkCancelled)
    {
        // The types are refused first, since that takes no manifest
        DeltaSchema.of(source, DeltaSchema::nameForId);
        FileTotals totals = FileTotals.NONE;
        boolean hasDeletes = false;
        Set<Integer> identityColumns = new LinkedHashSet<>(IdentityPartitions.sourceIds(source.table().metadata().spec()));
        List<NestedField> partitioning = new ArrayList<>(source.schema().columns());
        try (Stream<FileScanTask> tasks = source.tasks(false)) {
            Iterator<FileScanTask> iterator = tasks.iterator();
            while (iterator.hasNext()) {
                checkCancelled.run();
                FileScanTask task = iterator.next();
                checkFormats(source.table(), task);
                totals = totals.plusFile(task.file().fileSizeInBytes());
                hasDeletes |= !task.deletes().isEmpty();
                identityColumns.addAll(IdentityPartitions.sourceIds(task.spec()));
                partitioning.removeIf(column -> !IdentityPartitions.hasValue(task, column));
            }
        }
        // Delta wants a column that is not a partition column
        List<NestedField> partitionColumns = identityColumns.stream()
                .flatMap(id -> partitioning.stream().filter(column -> column.fieldId() == id))
                .limit(Math.max(0, source.schema().columns().size() - 1))
                .toList();
        partitionColumns.forEach(column -> identityColumns.remove(column.fieldId()));
        Optional<Map<Integer, String>> names = readFooters(source, identityColumns, parquet, fileWork, checkCancelled).physicalNames();
        return new DeltaLayout(define(source, names, partitionColumns, hasDeletes), totals, hasDeletes);
    }

    private static void checkFormats(IcebergTable table, FileScanTask task)
    {
        for (DeleteFile deletes : task.deletes()) {
            if (deletes.content() == FileContent.EQUALITY_DELETES) {
                throw table.notForDelta("it has equality deletes, in %s. Apply them with ALTER TABLE EXECUTE optimize".formatted(deletes.location()));
            }
            if (deletes.format() != FileFormat.PARQUET && deletes.format() != FileFormat.PUFFIN) {
                throw table.notForDelta("delete file %s is %s, not Parquet. Rewrite the table as Parquet".formatted(deletes.location(), deletes.format()));
            }
        }
        if (task.file().format() != FileFormat.PARQUET) {
            throw table.notForDelta("data file %s is %s, not Parquet. Rewrite the table as Parquet".formatted(task.file().location(), task.file().format()));
        }
    }

    /**
     * Where a file lacks a column, Iceberg shows its partition's value or its initial default, and Delta shows null.
     */
    private static StoredColumns readFooters(IcebergSnapshot source, Set<Integer> unpartitioned, ParquetFiles parquet, FileWork fileWork, Runnable checkCancelled)
    {
        Schema schema = source.schema();
        Set<Integer> defaulted = Maps.filterValues(TypeUtil.indexById(schema.asStruct()), field -> field.initialDefault() != null).keySet();
        StoredColumns stored = new StoredColumns(source);
        if (defaulted.isEmpty() && unpartitioned.isEmpty() && !stored.needsEveryFooter()) {
            return stored;
        }
        Function<FileScanTask, List<Integer>> needed = task -> Stream.concat(defaulted.stream(), IdentityPartitions.sourceIds(task.spec()).stream().filter(unpartitioned::contains))
                .filter(id -> schema.findField(id) != null)
                .toList();
        try (Stream<FileScanTask> tasks = source.tasks(true)) {
            Stream<FileScanTask> doubtful = tasks.filter(task -> stored.needsEveryFooter() || !needed.apply(task).stream().allMatch(id -> hasMetrics(task.file(), id)));
            fileWork.forEach(doubtful, checkCancelled, task -> {
                String location = task.file().location();
                Set<Integer> present = IcebergFailures.guard(location, () -> {
                    try (ParquetFile file = parquet.open(source.table().storage().inputFile(source.table().resolve(location)), newSimpleAggregatedMemoryContext())) {
                        return stored.add(location, file);
                    }
                });
                needed.apply(task).stream().filter(id -> !present.contains(id)).findFirst().ifPresent(id -> {
                    throw source.table().notForDelta("file %s lacks column %s, whose value there is its %s. Rewrite the file with ALTER TABLE EXECUTE optimize"
                            .formatted(location, schema.findColumnName(id), defaulted.contains(id) ? "initial default" : "partition's"));
                });
            });
        }
        return stored;
    }

    private static boolean hasMetrics(DataFile file, int fieldId)
    {
        return file.columnSizes() != null && file.columnSizes().containsKey(fieldId);
    }

    private static TableDefinition define(IcebergSnapshot source, Optional<Map<Integer, String>> names, List<NestedField> partitionColumns, boolean hasDeletes)
    {
        DeltaStruct schema = DeltaSchema.of(source, id -> names.map(found -> found.get(id)).orElseGet(() -> DeltaSchema.nameForId(id)));
        Map<String, String> properties = new HashMap<>();
        properties.put(TableSetting.COLUMN_MAPPING.key(), names.isPresent() ? "name" : "id");
        properties.put(TableSetting.MAX_COLUMN_ID, Integer.toString(source.table().metadata().lastColumnId()));
        if (hasDeletes) {
            properties.put(TableSetting.DELETION_VECTORS.key(), "true");
        }
        TableDefinition definition = TableDefinition.forNewTable(new Metadata(
                source.table().id(),
                Optional.empty(),
                Optional.ofNullable(source.table().metadata().properties().get("comment")),
                "parquet",
                Map.of(),
                schema.toJson(),
                partitionColumns.stream().map(NestedField::name).toList(),
                properties,
                OptionalLong.empty()));
        // Any Iceberg writer may shred a variant
        return definition.supports(TableFeature.VARIANT_TYPE)
                ? new TableDefinition(Protocols.with(definition.protocol(), List.of(TableFeature.VARIANT_SHREDDING)), definition.metadata())
                : definition;
    }
}
