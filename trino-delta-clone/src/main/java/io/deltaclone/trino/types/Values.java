package io.deltaclone.trino.types;

import io.airlift.slice.Slice;
import io.deltaclone.format.parquet.writer.Validity;
import io.deltaclone.scan.skipping.RoundedTimes;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.TrinoException;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.ColumnarArray;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RowBlock;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.MapType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.variant.Variant;

import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_WRITE_VALUE;
import static io.trino.spi.function.InvocationConvention.InvocationArgumentConvention.BLOCK_POSITION;
import static io.trino.spi.function.InvocationConvention.InvocationReturnConvention.FAIL_ON_NULL;
import static io.trino.spi.function.InvocationConvention.simpleConvention;

/**
 * Converts blocks between the stored types and the shown ones.
 */
record Values(TypeMapping types)
{
    Block show(DeltaType type, Block stored)
    {
        return convert(type, stored, true);
    }

    Block store(DeltaType type, Block shown)
    {
        return convert(type, shown, false);
    }

    /**
     * Like {@link #store}, but a value that looks as it did before stays just as it was. Each field of a struct counts by itself.
     */
    Block storeOver(DeltaType type, Block shown, Block before)
    {
        if (!types.differs(type)) {
            return shown;
        }
        int count = shown.getPositionCount();
        if (type instanceof DeltaStruct struct) {
            Block[] fields = RowBlock.getRowFieldsFromBlock(shown).toArray(Block[]::new);
            List<Block> earlier = RowBlock.getRowFieldsFromBlock(before);
            Arrays.setAll(fields, at -> storeOver(struct.fields().get(at).type(), fields[at], earlier.get(at)));
            return RowBlock.fromNotNullSuppressedFieldBlocks(count, Validity.of(shown), fields);
        }
        MethodHandle identical = types.operators()
                .getIdenticalOperator(types.shown(type), simpleConvention(FAIL_ON_NULL, BLOCK_POSITION, BLOCK_POSITION));
        Block shownBefore = show(type, before);
        int[] changed = IntStream.range(0, count).filter(position -> !test(identical, shown, shownBefore, position)).toArray();
        Block replacements = store(type, shown.copyPositions(changed, 0, changed.length));
        BlockBuilder output = TrinoTypes.toTrino(type).createBlockBuilder(null, count);
        int next = 0;
        for (int position = 0; position < count; position++) {
            if (next < changed.length && changed[next] == position) {
                output.append(replacements.getUnderlyingValueBlock(), replacements.getUnderlyingValuePosition(next));
                next++;
            }
            else {
                output.append(before.getUnderlyingValueBlock(), before.getUnderlyingValuePosition(position));
            }
        }
        return output.build();
    }

    private static boolean test(MethodHandle operator, Block left, Block right, int position)
    {
        try {
            return (boolean) operator.invoke(left, position, right, position);
        }
        catch (Throwable e) {
            throwIfUnchecked(e);
            throw new IllegalStateException(e);
        }
    }

    private Block convert(DeltaType type, Block block, boolean toShown)
    {
        if (!types.differs(type)) {
            return block;
        }
        int count = block.getPositionCount();
        Type target = toShown ? types.shown(type) : TrinoTypes.toTrino(type);
        return switch (type) {
            case DeltaStruct struct -> {
                Block[] fields = RowBlock.getRowFieldsFromBlock(block).toArray(Block[]::new);
                Arrays.setAll(fields, at -> convert(struct.fields().get(at).type(), fields[at], toShown));
                yield RowBlock.fromNotNullSuppressedFieldBlocks(count, Validity.of(block), fields);
            }
            case ArrayOf array -> {
                ColumnarArray arrays = ColumnarArray.toColumnarArray(block);
                int[] offsets = IntStream.rangeClosed(0, count).map(arrays::getOffset).toArray();
                Block elements = convert(array.element(), arrays.getElementsBlock(), toShown);
                yield ArrayBlock.fromElementBlock(count, Validity.of(block), offsets, elements);
            }
            case MapOf map -> {
                ColumnarMap maps = ColumnarMap.toColumnarMap(block);
                int[] offsets = IntStream.rangeClosed(0, count).map(maps::getOffset).toArray();
                Block keys = convert(map.key(), maps.getKeysBlock(), toShown);
                if (!toShown && types.differs(map.key())) {
                    checkDistinct(TrinoTypes.toTrino(map.key()), keys, offsets);
                }
                yield ((MapType) target).createBlockFromKeyValue(
                        Validity.of(block),
                        offsets,
                        keys,
                        convert(map.value(), maps.getValuesBlock(), toShown));
            }
            default -> convertLeaf(toShown ? TrinoTypes.toTrino(type) : types.shown(type), block, target);
        };
    }

    // Two stored keys can round to one. Such a map doesn't even look like itself, so an UPDATE would write it anew
    private static void checkDistinct(Type type, Block keys, int[] offsets)
    {
        for (int map = 0; map + 1 < offsets.length; map++) {
            IntStream entries = IntStream.range(offsets[map], offsets[map + 1]);
            if (entries.mapToObj(at -> type.getObjectValue(keys, at)).distinct().count() < offsets[map + 1] - offsets[map]) {
                throw new TrinoException(DELTA_CLONE_BAD_WRITE_VALUE, "A map has two keys that are the same once rounded to milliseconds. "
                        + "Write it through a catalog with delta.clone.type-mapping=EXACT");
            }
        }
    }

    private static Block convertLeaf(Type type, Block block, Type target)
    {
        BlockBuilder output = target.createBlockBuilder(null, block.getPositionCount());
        for (int position = 0; position < block.getPositionCount(); position++) {
            switch (TypeUtils.readNativeValue(type, block, position)) {
                case null -> output.appendNull();
                case LongTimestampWithTimeZone stored -> target.writeLong(output, RoundedTimes.show(stored));
                case Long shown -> target.writeObject(output, RoundedTimes.store(shown));
                case Variant stored -> target.writeSlice(output, VariantJson.show(stored));
                case Object shown -> target.writeObject(output, VariantJson.store((Slice) shown));
            }
        }
        return output.build();
    }
}
