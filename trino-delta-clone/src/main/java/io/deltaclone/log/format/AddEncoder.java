package io.deltaclone.log.format;

import io.airlift.slice.Slice;
import io.deltaclone.log.TableDefinition;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.log.action.DeletionVector;
import io.deltaclone.log.feature.TableSetting;
import io.deltaclone.log.value.PartitionValues;
import io.deltaclone.schema.DeltaField;
import io.deltaclone.schema.DeltaStruct;
import io.deltaclone.schema.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Makes a checkpoint's {@code add} column, with statistics in the forms that the table asks for.
 */
final class AddEncoder
{
    private static final Type TEXT_MAP = TrinoTypes.toTrino(CheckpointSchema.TEXT_MAP);

    private final DeltaStruct partition;
    private final boolean statsAsJson;
    private final Optional<JsonColumn> parsedPartition;
    private final Optional<DeltaStruct> parsedStats;
    private final JsonColumn vectors = new JsonColumn(CheckpointSchema.DELETION_VECTOR);
    private final DeltaStruct type;

    AddEncoder(TableDefinition table)
    {
        boolean asStruct = table.setting(TableSetting.STATS_AS_STRUCT);
        this.partition = CheckpointSchema.parsedPartition(table);
        // Deletion vectors and row tracking need the row counts, so one form must stay
        this.statsAsJson = table.setting(TableSetting.STATS_AS_JSON) || !asStruct;
        this.parsedPartition = asStruct && !partition.fields().isEmpty() ? Optional.of(new JsonColumn(partition)) : Optional.empty();
        this.parsedStats = asStruct ? Optional.of(CheckpointSchema.parsedStats(table)) : Optional.empty();

        List<DeltaField> extraFields = new ArrayList<>();
        if (statsAsJson) {
            extraFields.add(CheckpointSchema.text(CheckpointSchema.STATS));
        }
        parsedPartition.ifPresent(_ -> extraFields.add(DeltaField.of(CheckpointSchema.PARSED_PARTITION, partition)));
        parsedStats.ifPresent(struct -> extraFields.add(DeltaField.of(CheckpointSchema.PARSED_STATS, struct)));
        this.type = CheckpointSchema.addWith(extraFields);
    }

    DeltaStruct type()
    {
        return type;
    }

    Block encode(List<AddFile> adds)
    {
        List<Block> fields = new ArrayList<>(List.of(
                texts(adds, add -> utf8Slice(add.path())),
                column(adds, TEXT_MAP, AddFile::partitionValues, AddEncoder::appendMap),
                new LongArrayBlock(adds.size(), Optional.empty(), adds.stream().mapToLong(AddFile::size).toArray()),
                new LongArrayBlock(adds.size(), Optional.empty(), adds.stream().mapToLong(AddFile::modificationTime).toArray()),
                RunLengthEncodedBlock.create(BOOLEAN, false, adds.size()),
                column(adds, TEXT_MAP, add -> add.tags().isEmpty() ? null : add.tags(), AddEncoder::appendMap),
                column(adds, vectors.trinoType(), add -> add.deletionVector().orElse(null), (vector, builder) -> vectors.write(fieldsOf(vector), builder)),
                column(adds, BIGINT, add -> add.rowIds().orElse(null), (ids, builder) -> BIGINT.writeLong(builder, ids.baseRowId())),
                column(adds, BIGINT, add -> add.rowIds().orElse(null), (ids, builder) -> BIGINT.writeLong(builder, ids.defaultRowCommitVersion())),
                column(adds, VARCHAR, add -> add.clusteringProvider().orElse(null), (provider, builder) -> VARCHAR.writeString(builder, provider))));
        if (statsAsJson) {
            fields.add(texts(adds, add -> add.stats().orElse(null)));
        }
        parsedPartition.ifPresent(column -> fields.add(parsePartitions(adds, column)));
        parsedStats.ifPresent(struct -> fields.add(parseStats(adds, struct)));
        return RowBlock.fromFieldBlocks(adds.size(), fields.toArray(Block[]::new));
    }

    private Block parsePartitions(List<AddFile> adds, JsonColumn column)
    {
        Map<Map<String, @Nullable String>, Object> parsed = new HashMap<>();
        return column(adds, column.trinoType(), AddFile::partitionValues, (values, builder) -> column.write(
                parsed.computeIfAbsent(values, _ -> partition.fields().stream().map(field -> PartitionValues.parse(field, values.get(field.name()))).toArray()),
                builder));
    }

    private static Block parseStats(List<AddFile> adds, DeltaStruct struct)
    {
        StatsColumn stats = new StatsColumn(struct, adds.size());
        for (int row = 0; row < adds.size(); row++) {
            Optional<Slice> json = adds.get(row).stats();
            if (json.isPresent()) {
                stats.set(row, json.get());
            }
        }
        return stats.build();
    }

    private static <T> Block column(List<AddFile> adds, Type type, Function<AddFile, @Nullable T> values, BiConsumer<T, BlockBuilder> writer)
    {
        if (adds.stream().allMatch(add -> values.apply(add) == null)) {
            return RunLengthEncodedBlock.create(type, null, adds.size());
        }
        BlockBuilder builder = type.createBlockBuilder(null, adds.size());
        for (AddFile add : adds) {
            T value = values.apply(add);
            if (value == null) {
                builder.appendNull();
            }
            else {
                writer.accept(value, builder);
            }
        }
        return builder.build();
    }

    // Most of a checkpoint's bytes pass here, so the block is given its final size at once.
    private static Block texts(List<AddFile> adds, Function<AddFile, @Nullable Slice> values)
    {
        List<@Nullable Slice> texts = new ArrayList<>(adds.size());
        int bytes = 0;
        for (AddFile add : adds) {
            Slice text = values.apply(add);
            texts.add(text);
            bytes += text == null ? 0 : text.length();
        }
        BlockBuilder builder = new VariableWidthBlockBuilder(null, adds.size(), bytes);
        texts.forEach(text -> TypeUtils.writeNativeValue(VARCHAR, builder, text));
        return builder.build();
    }

    private static Object fieldsOf(DeletionVector vector)
    {
        Long offset = vector.offset().isPresent() ? Long.valueOf(vector.offset().getAsInt()) : null;
        return new @Nullable Object[] {utf8Slice(vector.storageType()), utf8Slice(vector.pathOrInlineDv()), offset, (long) vector.sizeInBytes(), vector.cardinality()};
    }

    private static void appendMap(Map<String, @Nullable String> map, BlockBuilder builder)
    {
        ((MapBlockBuilder) builder).buildEntry((keys, values) -> map.forEach((key, value) -> {
            VARCHAR.writeString(keys, key);
            TypeUtils.writeNativeValue(VARCHAR, values, value == null ? null : utf8Slice(value));
        }));
    }
}
