package io.deltaclone.format.delta.checkpoint;

import com.google.common.base.Functions;
import com.google.common.collect.Streams;
import io.airlift.slice.Slice;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.action.RowIds;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import org.jspecify.annotations.Nullable;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Views the rows of one batch of a checkpoint's {@code add} column as actions.
 */
final class AddDecoder
{
    private final Block paths;
    private final TextMaps partitionValues;
    private final Block sizes;
    private final Block modificationTimes;
    private final TextMaps tags;
    private final List<Block> vectors;
    private final Block baseRowIds;
    private final Block rowCommitVersions;
    private final Block clusteringProviders;

    /**
     * @param type the fields of {@link CheckpointSchema#of} that were read; the others are null
     */
    AddDecoder(Block adds, DeltaStruct type)
    {
        Map<String, Block> fields = new HashMap<>();
        CheckpointSchema.of(ActionKind.ADD).fields().forEach(field -> fields.put(field.name(), RunLengthEncodedBlock.create(TrinoTypes.toTrino(field.type()), null, adds.getPositionCount())));
        Streams.forEachPair(type.fields().stream(), RowBlock.getRowFieldsFromBlock(adds).stream(), (field, block) -> fields.put(field.name(), block));
        Function<String, Block> field = Functions.forMap(fields);
        this.paths = field.apply("path");
        this.partitionValues = new TextMaps(field.apply("partitionValues"));
        this.sizes = field.apply("size");
        this.modificationTimes = field.apply("modificationTime");
        this.tags = new TextMaps(field.apply("tags"));
        this.vectors = RowBlock.getRowFieldsFromBlock(field.apply("deletionVector"));
        this.baseRowIds = field.apply("baseRowId");
        this.rowCommitVersions = field.apply("defaultRowCommitVersion");
        this.clusteringProviders = field.apply("clusteringProvider");
    }

    boolean isAdd(int row)
    {
        checkArgument(!paths.isNull(row) || numberOrZero(sizes, row) == 0, "an add has no path");
        return !paths.isNull(row);
    }

    AddFile decode(int row, Optional<Slice> stats)
    {
        checkArgument(!sizes.isNull(row) && BIGINT.getLong(sizes, row) >= 0, "an add has no size");
        return new AddFile(
                text(paths, row),
                partitionValues.at(row),
                BIGINT.getLong(sizes, row),
                numberOrZero(modificationTimes, row),
                false,
                stats,
                tags.at(row),
                deletionVector(row),
                baseRowIds.isNull(row) ? Optional.empty() : Optional.of(new RowIds(BIGINT.getLong(baseRowIds, row), numberOrZero(rowCommitVersions, row))),
                clusteringProviders.isNull(row) ? Optional.empty() : Optional.of(text(clusteringProviders, row)));
    }

    private Optional<DeletionVector> deletionVector(int row)
    {
        // Some writers fill an absent vector's required fields with blanks
        if (vectors.get(0).isNull(row) || text(vectors.get(0), row).isEmpty()) {
            return Optional.empty();
        }
        checkArgument(!vectors.get(1).isNull(row) && !vectors.get(3).isNull(row) && !vectors.get(4).isNull(row), "a deletion vector is incomplete");
        return Optional.of(new DeletionVector(
                text(vectors.get(0), row),
                text(vectors.get(1), row),
                vectors.get(2).isNull(row) ? OptionalInt.empty() : OptionalInt.of(INTEGER.getInt(vectors.get(2), row)),
                INTEGER.getInt(vectors.get(3), row),
                BIGINT.getLong(vectors.get(4), row)));
    }

    private static long numberOrZero(Block block, int row)
    {
        return block.isNull(row) ? 0 : BIGINT.getLong(block, row);
    }

    private static String text(Block block, int position)
    {
        return VARCHAR.getSlice(block, position).toStringUtf8();
    }

    /**
     * Neighbouring files mostly lie in one partition, so they share one map.
     */
    private static final class TextMaps
    {
        private final ColumnarMap maps;
        private Map<String, @Nullable String> last = Collections.emptyMap();
        private int lastOffset;

        TextMaps(Block block)
        {
            maps = ColumnarMap.toColumnarMap(block);
        }

        Map<String, @Nullable String> at(int row)
        {
            int size = maps.getEntryCount(row);
            if (size == 0) {
                return Collections.emptyMap();
            }
            int offset = maps.getOffset(row);
            if (size != last.size() || !repeatsLast(maps.getKeysBlock(), offset) || !repeatsLast(maps.getValuesBlock(), offset)) {
                Map<String, @Nullable String> map = new LinkedHashMap<>();
                for (int entry = offset; entry < offset + size; entry++) {
                    map.put(text(maps.getKeysBlock(), entry), maps.getValuesBlock().isNull(entry) ? null : text(maps.getValuesBlock(), entry));
                }
                last = Collections.unmodifiableMap(map);
                lastOffset = offset;
            }
            return last;
        }

        private boolean repeatsLast(Block block, int offset)
        {
            for (int i = 0; i < last.size(); i++) {
                boolean isNull = block.isNull(offset + i);
                if (isNull != block.isNull(lastOffset + i) || (!isNull && !VARCHAR.getSlice(block, offset + i).equals(VARCHAR.getSlice(block, lastOffset + i)))) {
                    return false;
                }
            }
            return true;
        }
    }
}
