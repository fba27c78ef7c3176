package io.deltaclone.format.parquet;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.SourcePage;
import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;

/**
 * A page whose channels are computed from another page, each only when it is asked for.
 */
public final class DerivedPage
        implements SourcePage
{
    private final SourcePage source;
    private final List<Function<SourcePage, Block>> channels;
    private final @Nullable Block[] blocks;

    public DerivedPage(SourcePage source, List<Function<SourcePage, Block>> channels)
    {
        this.source = source;
        this.channels = channels;
        this.blocks = new Block[channels.size()];
    }

    /**
     * A channel that repeats the block's one value.
     */
    public static Function<SourcePage, Block> constant(Block value)
    {
        return page -> RunLengthEncodedBlock.create(value, page.getPositionCount());
    }

    @Override
    public int getPositionCount()
    {
        return source.getPositionCount();
    }

    @Override
    public long getSizeInBytes()
    {
        return source.getSizeInBytes();
    }

    @Override
    public long getRetainedSizeInBytes()
    {
        return source.getRetainedSizeInBytes();
    }

    @Override
    public void retainedBytesForEachPart(ObjLongConsumer<Object> consumer)
    {
        source.retainedBytesForEachPart(consumer);
        for (Block block : blocks) {
            if (block != null) {
                block.retainedBytesForEachPart(consumer);
            }
        }
    }

    @Override
    public int getChannelCount()
    {
        return blocks.length;
    }

    @Override
    public Block getBlock(int channel)
    {
        Block block = blocks[channel];
        if (block == null) {
            block = channels.get(channel).apply(source);
            blocks[channel] = block;
        }
        return block;
    }

    @Override
    public Page getPage()
    {
        return new Page(getPositionCount(), IntStream.range(0, blocks.length).mapToObj(this::getBlock).toArray(Block[]::new));
    }

    @Override
    public void selectPositions(int[] positions, int offset, int size)
    {
        source.selectPositions(positions, offset, size);
        // The source keeps what it has decoded, so deriving a channel again is cheap
        Arrays.fill(blocks, null);
    }
}
