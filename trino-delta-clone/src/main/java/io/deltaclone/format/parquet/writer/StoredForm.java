package io.deltaclone.format.parquet.writer;

import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.ArrayOf;
import io.deltaclone.table.schema.DeltaType.MapOf;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarArray;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.VariantBlock;
import io.trino.spi.block.VariantBlock.VariantNestedBlocks;
import io.trino.spi.type.MapType;

import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * Reshapes the blocks that a file holds in another form than a query: a variant is a struct of two binaries, and a void field is left out.
 */
final class StoredForm
{
    private StoredForm() {}

    // Parquet has no empty group, so a struct of nothing but void fields keeps them.
    static boolean isStored(DeltaField field, DeltaStruct parent)
    {
        return field.type() != Primitive.VOID || parent.fields().stream().allMatch(other -> other.type() == Primitive.VOID);
    }

    static Block[] ofFields(DeltaStruct struct, List<Block> blocks)
    {
        checkArgument(blocks.size() == struct.fields().size(), "Got %s blocks for %s fields", blocks.size(), struct.fields().size());
        return IntStream.range(0, blocks.size())
                .filter(index -> isStored(struct.fields().get(index), struct))
                .mapToObj(index -> of(struct.fields().get(index).type(), blocks.get(index)))
                .toArray(Block[]::new);
    }

    private static Block of(DeltaType type, Block block)
    {
        if (type.flatten().noneMatch(inner -> inner == Primitive.VARIANT || inner == Primitive.VOID)) {
            return block;
        }
        int count = block.getPositionCount();
        return switch (type) {
            case DeltaStruct struct -> RowBlock.fromNotNullSuppressedFieldBlocks(count, Validity.of(block), ofFields(struct, RowBlock.getRowFieldsFromBlock(block)));
            case ArrayOf array -> {
                ColumnarArray arrays = ColumnarArray.toColumnarArray(block);
                yield ArrayBlock.fromElementBlock(count, Validity.of(block), offsets(count, arrays::getLength), of(array.element(), arrays.getElementsBlock()));
            }
            case MapOf map -> {
                ColumnarMap maps = ColumnarMap.toColumnarMap(block);
                // The map type serves only look-ups by key, which the writer never makes
                yield ((MapType) TrinoTypes.toTrino(map)).createBlockFromKeyValue(
                        Validity.of(block),
                        offsets(count, maps::getEntryCount),
                        of(map.key(), maps.getKeysBlock()),
                        of(map.value(), maps.getValuesBlock()));
            }
            case Primitive.VARIANT -> {
                VariantNestedBlocks parts = VariantBlock.getNestedFields(block);
                yield RowBlock.fromNotNullSuppressedFieldBlocks(count, Validity.of(block), new Block[] {parts.valueBlock(), parts.metadataBlock()});
            }
            default -> block;
        };
    }

    private static int[] offsets(int count, IntUnaryOperator lengths)
    {
        int[] offsets = new int[count + 1];
        for (int position = 0; position < count; position++) {
            offsets[position + 1] = offsets[position] + lengths.applyAsInt(position);
        }
        return offsets;
    }
}
