package io.deltaclone.operation.source.iceberg;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.DeltaSchema;
import io.deltaclone.format.iceberg.FileColumns;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.IdentityPartitions;
import io.deltaclone.format.iceberg.PhysicalNames;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.work.Runner;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableFeature;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Decimal;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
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
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Locale.ENGLISH;

/**
 * What a snapshot's manifests and footers decide about its Delta clone. Whatever Delta would read differently is rewritten or refused.
 */
record DeltaLayout(TableDefinition definition, FileTotals totals, boolean hasDeletes, Rewrites rewrites)
{
    /**
     * @param base the target as it last equalled a source
     */
    static DeltaLayout of(IcebergSnapshot source, Optional<Snapshot> base, ParquetFiles parquet, Runner runner, Runnable checkCancelled)
    {
        // The types are refused first, since that takes no manifest
        DeltaStruct columns = DeltaSchema.of(source, String::valueOf);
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
        Set<Integer> partitionIds = partitionColumns.stream().map(NestedField::fieldId).collect(toImmutableSet());
        Optional<Snapshot> earlier = base.filter(clone -> isCloneOf(source, clone));
        Optional<Snapshot> checked = earlier.filter(clone -> hasSameLayout(clone.definition(), columns, partitionIds));
        List<NestedField> defaulted = TypeUtil.indexById(source.schema().asStruct()).values().stream()
                .filter(field -> field.initialDefault() != null)
                .toList();
        AtomicBoolean lacksValues = new AtomicBoolean();
        Footers footers = Footers.read(
                source,
                checked.map(clone -> notIn(source, clone)).orElse(_ -> true),
                parquet,
                runner,
                (task, stored) -> {
                    checkNeedsNoDefault(source, defaulted, task, stored);
                    if (!Rewrites.constants(source, partitionIds, task, stored).isEmpty()) {
                        lacksValues.set(true);
                    }
                });

        PhysicalNames names = PhysicalNames.choose(source, footers.bytes(), earlier.map(Snapshot::definition));
        Set<FileColumns> misread = footers.bytes().keySet().stream().filter(stored -> !names.reads(stored)).collect(toImmutableSet());
        // To delete rows without a vector, Trino's Delta connector rewrites a file, and then it reads even the top level by name
        boolean withVectors = hasDeletes
                || footers.bytes().keySet().stream().anyMatch(stored -> !misread.contains(stored) && names.needsIds(stored))
                || checked.filter(clone -> clone.definition().setting(TableSetting.DELETION_VECTORS)).isPresent();
        TableDefinition definition = define(source, names, partitionColumns, withVectors);
        return new DeltaLayout(definition, totals, hasDeletes, new Rewrites(source, definition, footers, misread, lacksValues.get()));
    }

    static boolean isCloneOf(IcebergSnapshot source, Snapshot table)
    {
        return table.definition().mapping() != ColumnMapping.NONE
                && Lineage.of(table).filter(lineage -> lineage.sourceTableId().equals(source.table().id())).isPresent();
    }

    // Then a file that the clone holds as it is still needs no rewriting, and its footer can stay unread.
    private static boolean hasSameLayout(TableDefinition clone, DeltaStruct columns, Set<Integer> partitionIds)
    {
        return PhysicalNames.followFiles(clone)
                && fieldsOf(clone.schema()).equals(fieldsOf(columns))
                && clone.partitionFields().stream().map(field -> field.mappingId().orElseThrow()).collect(toImmutableSet())
                .equals(partitionIds);
    }

    // Of the types, only a decimal's decides whether a file is rewritten.
    private static Map<Integer, Optional<DeltaType>> fieldsOf(DeltaStruct schema)
    {
        return schema.allFields().collect(toImmutableMap(
                field -> field.mappingId().orElseThrow(),
                field -> Optional.of(field.type()).filter(Decimal.class::isInstance)));
    }

    private static Predicate<FileScanTask> notIn(IcebergSnapshot source, Snapshot clone)
    {
        FileKeySet held = new FileKeySet();
        try (Stream<AddFile> files = clone.files(FileQuery.WITHOUT_STATS)) {
            files.forEach(add -> held.add(FileKey.ofText(CopyNames.copy(clone.root().resolveUri(add.path()), add))));
        }
        return task -> !held.contains(FileKey.ofText(
                CopyNames.copy(source.table().resolve(task.file().location()), task.file().fileSizeInBytes(), Optional.empty())));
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

    // Where a file lacks a column, Iceberg shows its partition's value or else its initial default, and Delta shows null.
    private static void checkNeedsNoDefault(IcebergSnapshot source, List<NestedField> defaulted, FileScanTask task, FileColumns stored)
    {
        for (NestedField field : defaulted) {
            if (!stored.holds(field.fieldId()) && !IdentityPartitions.sourceIds(task.spec()).contains(field.fieldId())) {
                throw source.table().notForDelta(
                        """
                        file %s lacks column %s, whose value there is its initial default. \
                        Rewrite the file with ALTER TABLE EXECUTE optimize"""
                                .formatted(task.file().location(), source.schema().findColumnName(field.fieldId())));
            }
        }
    }

    private static TableDefinition define(
            IcebergSnapshot source,
            PhysicalNames names,
            List<NestedField> partitionColumns,
            boolean withVectors)
    {
        DeltaStruct schema = DeltaSchema.of(source, names::of);
        // A Delta table may have passed its marks on to this one
        Map<String, String> properties = new HashMap<>(LastingMarks.of(source.table().metadata().properties()).addTo(Map.of()));
        properties.put(TableSetting.COLUMN_MAPPING.key(), names.mapping().name().toLowerCase(ENGLISH));
        properties.put(TableSetting.MAX_COLUMN_ID, Integer.toString(source.table().metadata().lastColumnId()));
        if (withVectors) {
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
