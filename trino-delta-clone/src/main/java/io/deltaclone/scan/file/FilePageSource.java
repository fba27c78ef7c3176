package io.deltaclone.scan.file;

import io.deltaclone.format.parquet.DerivedPage;
import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetPages;
import io.deltaclone.storage.StoragePath;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

import static io.trino.spi.type.BigintType.BIGINT;

/**
 * The rows of one data file, with its deletion vector applied.
 */
public final class FilePageSource
        implements ConnectorPageSource
{
    private final StoragePath path;
    private final ParquetFile file;
    private final ParquetPages pages;
    private final List<Function<SourcePage, Block>> channels;
    private final Optional<RowMask> mask;
    private final AggregatedMemoryContext memory;
    private long rowsRead;
    private boolean closed;

    FilePageSource(StoragePath path, ParquetFile file, ParquetPages pages, List<Function<SourcePage, Block>> channels, Optional<RowMask> mask, AggregatedMemoryContext memory)
    {
        this.path = path;
        this.file = file;
        this.pages = pages;
        this.channels = channels;
        this.mask = mask;
        this.memory = memory;
    }

    /**
     * Rows in the whole file, deleted ones included.
     */
    public long physicalRows()
    {
        return file.rowCount();
    }

    @Override
    public @Nullable SourcePage getNextSourcePage()
    {
        SourcePage page;
        try {
            page = pages.next();
        }
        catch (IOException e) {
            throw ParquetFailures.describe(path.toString(), e);
        }
        if (page == null) {
            close();
            return null;
        }
        rowsRead += page.getPositionCount();
        if (mask.isPresent()) {
            mask.get().apply(page, BIGINT.getLong(page.getBlock(page.getChannelCount() - 1), 0));
        }
        return new DerivedPage(page, channels);
    }

    @Override
    public boolean isFinished()
    {
        return closed;
    }

    @Override
    public long getCompletedBytes()
    {
        return file.bytesRead();
    }

    @Override
    public OptionalLong getCompletedPositions()
    {
        return OptionalLong.of(rowsRead);
    }

    @Override
    public long getReadTimeNanos()
    {
        return file.readTimeNanos();
    }

    @Override
    public Metrics getMetrics()
    {
        return pages.metrics();
    }

    @Override
    public void close()
    {
        if (closed) {
            return;
        }
        closed = true;
        try {
            pages.close();
            file.close();
        }
        catch (IOException e) {
            throw ParquetFailures.describe(path.toString(), e);
        }
        finally {
            memory.close();
        }
    }
}
