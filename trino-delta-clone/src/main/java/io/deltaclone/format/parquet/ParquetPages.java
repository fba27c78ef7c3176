package io.deltaclone.format.parquet;

import io.trino.parquet.reader.ParquetReader;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

import static com.google.common.collect.ImmutableList.toImmutableList;

/**
 * One pass over some columns of a file. Closing it leaves the file open.
 */
public final class ParquetPages
        implements Closeable
{
    private final ParquetReader reader;
    private final List<Function<SourcePage, Block>> channels;
    private final Function<Exception, TrinoException> failures;
    private boolean finished;

    ParquetPages(ParquetReader reader, List<Function<SourcePage, Block>> channels, Function<Exception, TrinoException> failures)
    {
        this.reader = reader;
        this.channels = channels.stream().map(channel -> guarded(channel, failures)).collect(toImmutableList());
        this.failures = failures;
    }

    /**
     * Null at the end. Blocks are decoded when they are first asked for, which must be before the next call.
     */
    public @Nullable SourcePage next()
            throws IOException
    {
        try {
            SourcePage page = finished ? null : reader.nextPage();
            finished = page == null;
            return page == null ? null : new DerivedPage(page, channels);
        }
        catch (RuntimeException e) {
            throw failures.apply(e);
        }
    }

    public Metrics metrics()
    {
        return reader.getMetrics();
    }

    @Override
    public void close()
    {
        finished = true;
        // The reader holds nothing but memory, and closing it would close the file
        reader.getMemoryContext().close();
    }

    private static Function<SourcePage, Block> guarded(Function<SourcePage, Block> channel, Function<Exception, TrinoException> failures)
    {
        return page -> {
            try {
                return channel.apply(page);
            }
            catch (RuntimeException e) {
                throw failures.apply(e);
            }
        };
    }
}
