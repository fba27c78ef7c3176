package io.deltaclone.format.parquet;

import io.trino.parquet.Field;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.ValueBlock;

import java.util.Optional;
import java.util.function.Function;

/**
 * How to read one stored column or field, and what turns its blocks into the table's type. Without a conversion they already have it.
 */
record BoundField(Field field, Optional<Function<ValueBlock, Block>> conversion)
{
    static BoundField direct(Field field)
    {
        return new BoundField(field, Optional.empty());
    }

    static BoundField converted(Field field, Function<ValueBlock, Block> conversion)
    {
        return new BoundField(field, Optional.of(conversion));
    }

    Block convert(Block block)
    {
        if (conversion.isEmpty()) {
            return block;
        }
        return switch (block) {
            case ValueBlock values -> conversion.get().apply(values);
            case RunLengthEncodedBlock run -> RunLengthEncodedBlock.create(conversion.get().apply(run.getValue()), run.getPositionCount());
            case DictionaryBlock dictionary -> conversion.get().apply(dictionary.getDictionary()).getPositions(dictionary.getRawIds(), dictionary.getRawIdsOffset(), dictionary.getPositionCount());
        };
    }
}
