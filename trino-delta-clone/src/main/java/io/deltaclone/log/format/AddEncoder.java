package io.deltaclone.log.format;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.deltaclone.log.TableDefinition;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.log.action.DeletionVector;
import io.deltaclone.log.action.RowIds;
import io.deltaclone.log.feature.TableSetting;
import io.deltaclone.log.value.PartitionValues;
import io.deltaclone.schema.DeltaField;
import io.deltaclone.schema.DeltaStruct;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.type.TypeUtils;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Appends adds to a checkpoint's {@code add} column, with statistics in the forms that the table asks for.
 */
final class AddEncoder
{
    private final List<DeltaField> partitionFields;
    private final boolean statsAsJson;
    private final Optional<JsonColumn> parsedPartition;
    private final Optional<JsonColumn> parsedStats;
    private final JsonColumn vectors = new JsonColumn(CheckpointSchema.DELETION_VECTOR);
    private final DeltaStruct type;

    private @Nullable Map<String, @Nullable String> lastPartition;
    private @Nullable Object[] lastParsedPartition = new Object[0];

    AddEncoder(TableDefinition table)
    {
        boolean asStruct = table.setting(TableSetting.STATS_AS_STRUCT);
        DeltaStruct partition = CheckpointSchema.parsedPartition(table);
        Optional<DeltaStruct> partitionType = Optional.of(partition).filter(struct -> asStruct && !struct.fields().isEmpty());
        Optional<DeltaStruct> statsType = asStruct ? Optional.of(CheckpointSchema.parsedStats(table)) : Optional.empty();
        // Deletion vectors and row tracking need the row counts, so one form must stay
        this.statsAsJson = table.setting(TableSetting.STATS_AS_JSON) || !asStruct;
        this.partitionFields = partition.fields();
        this.parsedPartition = partitionType.map(JsonColumn::new);
        this.parsedStats = statsType.map(JsonColumn::new);

        List<DeltaField> extraFields = new ArrayList<>();
        if (statsAsJson) {
            extraFields.add(CheckpointSchema.text(CheckpointSchema.STATS));
        }
        partitionType.ifPresent(struct -> extraFields.add(DeltaField.of(CheckpointSchema.PARSED_PARTITION, struct)));
        statsType.ifPresent(struct -> extraFields.add(DeltaField.of(CheckpointSchema.PARSED_STATS, struct)));
        this.type = CheckpointSchema.addWith(extraFields);
    }

    DeltaStruct type()
    {
        return type;
    }

    void append(AddFile add, BlockBuilder builder)
    {
        ((RowBlockBuilder) builder).buildEntry(builders -> {
            Iterator<BlockBuilder> fields = builders.iterator();
            VARCHAR.writeString(fields.next(), add.path());
            appendMap(add.partitionValues(), fields.next());
            BIGINT.writeLong(fields.next(), add.size());
            BIGINT.writeLong(fields.next(), add.modificationTime());
            BOOLEAN.writeBoolean(fields.next(), false);
            appendMap(add.tags().isEmpty() ? null : add.tags(), fields.next());
            vectors.write(add.deletionVector().map(AddEncoder::fieldsOf).orElse(null), fields.next());
            TypeUtils.writeNativeValue(BIGINT, fields.next(), add.rowIds().map(RowIds::baseRowId).orElse(null));
            TypeUtils.writeNativeValue(BIGINT, fields.next(), add.rowIds().map(RowIds::defaultRowCommitVersion).orElse(null));
            TypeUtils.writeNativeValue(VARCHAR, fields.next(), add.clusteringProvider().map(Slices::utf8Slice).orElse(null));
            if (statsAsJson) {
                TypeUtils.writeNativeValue(VARCHAR, fields.next(), add.stats().orElse(null));
            }
            parsedPartition.ifPresent(column -> column.write(parsePartition(add.partitionValues()), fields.next()));
            parsedStats.ifPresent(column -> appendStats(column, add.stats(), fields.next()));
        });
    }

    private Object parsePartition(Map<String, @Nullable String> values)
    {
        if (!values.equals(lastPartition)) {
            lastParsedPartition = partitionFields.stream().map(field -> PartitionValues.parse(field, values.get(field.name()))).toArray();
            lastPartition = values;
        }
        return lastParsedPartition;
    }

    private static void appendStats(JsonColumn column, Optional<Slice> stats, BlockBuilder builder)
    {
        if (stats.isEmpty()) {
            builder.appendNull();
            return;
        }
        try {
            column.append(stats.get(), builder);
        }
        catch (IOException _) {
            // Statistics are optional, so unreadable ones count as absent
            builder.appendNull();
        }
    }

    private static Object fieldsOf(DeletionVector vector)
    {
        Long offset = vector.offset().isPresent() ? Long.valueOf(vector.offset().getAsInt()) : null;
        return new @Nullable Object[] {utf8Slice(vector.storageType()), utf8Slice(vector.pathOrInlineDv()), offset, (long) vector.sizeInBytes(), vector.cardinality()};
    }

    private static void appendMap(@Nullable Map<String, @Nullable String> map, BlockBuilder builder)
    {
        if (map == null) {
            builder.appendNull();
            return;
        }
        ((MapBlockBuilder) builder).buildEntry((keys, values) -> map.forEach((key, value) -> {
            VARCHAR.writeString(keys, key);
            TypeUtils.writeNativeValue(VARCHAR, values, value == null ? null : utf8Slice(value));
        }));
    }
}
