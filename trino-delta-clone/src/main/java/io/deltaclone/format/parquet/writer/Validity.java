package io.deltaclone.format.parquet.writer;

import io.trino.spi.block.Bitmap;
import io.trino.spi.block.Block;

import java.util.Optional;

/**
 * Which positions of a block are not null, in the form that block factories take.
 */
public final class Validity
{
    private Validity() {}

    public static Optional<long[]> of(Block block)
    {
        if (!block.mayHaveNull()) {
            return Optional.empty();
        }
        long[] valid = Bitmap.allocateWords(block.getPositionCount(), false);
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (!block.isNull(position)) {
                Bitmap.set(valid, 0, position);
            }
        }
        return Optional.of(valid);
    }
}
