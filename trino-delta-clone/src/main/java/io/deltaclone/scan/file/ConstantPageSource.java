package io.deltaclone.scan.file;

import io.deltaclone.format.parquet.DerivedPage;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * A number of equal rows, for which nothing is read.
 */
public final class ConstantPageSource
        implements ConnectorPageSource
{
    private static final int PAGE_ROWS = 8192;

    private final List<Function<SourcePage, Block>> channels;
    private long remaining;

    public ConstantPageSource(long rows, List<Function<SourcePage, Block>> channels)
    {
        this.remaining = rows;
        this.channels = channels;
    }

    @Override
    public @Nullable SourcePage getNextSourcePage()
    {
        int rows = (int) Math.min(remaining, PAGE_ROWS);
        remaining -= rows;
        return rows == 0 ? null : new DerivedPage(SourcePage.create(rows), channels);
    }

    @Override
    public boolean isFinished()
    {
        return remaining == 0;
    }

    @Override
    public long getCompletedBytes()
    {
        return 0;
    }

    @Override
    public OptionalLong getCompletedPositions()
    {
        return OptionalLong.of(0);
    }

    @Override
    public long getReadTimeNanos()
    {
        return 0;
    }

    @Override
    public void close()
    {
        remaining = 0;
    }
}
