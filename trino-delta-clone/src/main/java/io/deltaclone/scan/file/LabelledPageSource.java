package io.deltaclone.scan.file;

import io.deltaclone.format.parquet.DerivedPage;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Appends the same values to every row of a source.
 *
 * @param labels one value each
 */
public record LabelledPageSource(ConnectorPageSource source, List<Block> labels)
        implements ConnectorPageSource
{
    @Override
    public @Nullable SourcePage getNextSourcePage()
    {
        SourcePage page = source.getNextSourcePage();
        if (page == null) {
            return null;
        }
        Stream<Function<SourcePage, Block>> own = IntStream.range(0, page.getChannelCount()).mapToObj(channel -> rows -> rows.getBlock(channel));
        return new DerivedPage(page, Stream.concat(own, labels.stream().map(DerivedPage::constant)).toList());
    }

    @Override
    public boolean isFinished()
    {
        return source.isFinished();
    }

    @Override
    public long getCompletedBytes()
    {
        return source.getCompletedBytes();
    }

    @Override
    public long getReadTimeNanos()
    {
        return source.getReadTimeNanos();
    }

    @Override
    public void close()
            throws IOException
    {
        source.close();
    }
}
