package io.deltaclone.format.delta.checkpoint;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.format.parquet.plain.ColumnEncoder;
import io.deltaclone.format.parquet.plain.LeafEncoder;
import io.deltaclone.format.parquet.plain.StructEncoder;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.action.RowIds;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.value.PartitionValues;
import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Fills a checkpoint's {@code add} column. Not thread-safe.
 */
final class AddEncoder
{
    private static final int MAX_REMEMBERED_PARTITIONS = 10_000;

    private final LeafEncoder paths;
    private final ColumnEncoder partitionValues;
    private final LeafEncoder sizes;
    private final LeafEncoder modificationTimes;
    private final LeafEncoder dataChanges;
    private final ColumnEncoder tags;
    private final ColumnEncoder vectors;
    private final LeafEncoder baseRowIds;
    private final LeafEncoder rowCommitVersions;
    private final LeafEncoder clusteringProviders;
    private final @Nullable LeafEncoder jsonStats;
    private final @Nullable ColumnEncoder parsedPartitions;
    private final @Nullable StatsColumn parsedStats;
    private final List<DeltaField> partitionFields;
    private final Map<Map<String, @Nullable String>, Object> parsedByText = new HashMap<>();
    private @Nullable Partition last;

    private record Partition(Map<String, @Nullable String> values, Object asText, Object parsed) {}

    AddEncoder(CheckpointLayout layout, StructEncoder column)
    {
        List<String> names = layout.add().fields().stream().map(DeltaField::name).toList();
        Function<String, ColumnEncoder> field = name -> column.field(names.indexOf(name));
        this.paths = (LeafEncoder) field.apply("path");
        this.partitionValues = field.apply("partitionValues");
        this.sizes = (LeafEncoder) field.apply("size");
        this.modificationTimes = (LeafEncoder) field.apply("modificationTime");
        this.dataChanges = (LeafEncoder) field.apply("dataChange");
        this.tags = field.apply("tags");
        this.vectors = field.apply("deletionVector");
        this.baseRowIds = (LeafEncoder) field.apply("baseRowId");
        this.rowCommitVersions = (LeafEncoder) field.apply("defaultRowCommitVersion");
        this.clusteringProviders = (LeafEncoder) field.apply("clusteringProvider");
        this.jsonStats = layout.statsAsJson() ? (LeafEncoder) field.apply(CheckpointSchema.STATS) : null;
        this.parsedPartitions = layout.parsedPartition().map(_ -> field.apply(CheckpointSchema.PARSED_PARTITION)).orElse(null);
        this.parsedStats = layout.parsedStats().map(type -> new StatsColumn(type, field.apply(CheckpointSchema.PARSED_STATS))).orElse(null);
        this.partitionFields = layout.parsedPartition().map(DeltaStruct::fields).orElse(List.of());
    }

    void add(AddFile add)
    {
        Partition partition = partitionOf(add.partitionValues());
        byte[] path = add.path().getBytes(UTF_8);
        paths.addBytes(path, 0, path.length);
        partitionValues.add(partition.asText());
        sizes.addNumber(add.size());
        modificationTimes.addNumber(add.modificationTime());
        dataChanges.add(false);
        tags.add(add.tags().isEmpty() ? null : entriesOf(add.tags()));
        vectors.add(add.deletionVector().map(AddEncoder::fieldsOf).orElse(null));
        baseRowIds.add(add.rowIds().map(RowIds::baseRowId).orElse(null));
        rowCommitVersions.add(add.rowIds().map(RowIds::defaultRowCommitVersion).orElse(null));
        clusteringProviders.add(add.clusteringProvider().map(Slices::utf8Slice).orElse(null));
        if (jsonStats != null) {
            jsonStats.add(add.stats().orElse(null));
        }
        if (parsedPartitions != null) {
            parsedPartitions.add(partition.parsed());
        }
        if (parsedStats != null) {
            parsedStats.add(add.stats().orElse(Slices.EMPTY_SLICE));
        }
    }

    private Partition partitionOf(Map<String, @Nullable String> values)
    {
        // Neighbouring files often share the very map
        if (last != null && last.values() == values) {
            return last;
        }
        if (parsedByText.size() >= MAX_REMEMBERED_PARTITIONS) {
            parsedByText.clear();
        }
        Object parsed = parsedByText.computeIfAbsent(values, _ -> partitionFields.stream()
                .map(field -> PartitionValues.parse(field, PartitionValues.find(values, field.name())))
                .toArray());
        last = new Partition(values, entriesOf(values), parsed);
        return last;
    }

    private static Object fieldsOf(DeletionVector vector)
    {
        Long offset = vector.offset().isPresent() ? Long.valueOf(vector.offset().getAsInt()) : null;
        return new @Nullable Object[] {utf8Slice(vector.storageType()), utf8Slice(vector.pathOrInlineDv()), offset, (long) vector.sizeInBytes(), vector.cardinality()};
    }

    private static Object entriesOf(Map<String, @Nullable String> map)
    {
        List<@Nullable Slice> entries = new ArrayList<>(2 * map.size());
        map.forEach((key, value) -> {
            entries.add(utf8Slice(key));
            entries.add(value == null ? null : utf8Slice(value));
        });
        return entries.toArray();
    }
}
