package io.deltaclone.scan;

import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.util.Iterator;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * Reads a bundle's files in turn, with one open at a time.
 */
final class BundlePageSource
        implements ConnectorPageSource
{
    private final Iterator<FileSplit> parts;
    private final Function<FileSplit, ConnectorPageSource> opener;
    private ConnectorPageSource current = new EmptyPageSource();
    private long earlierBytes;
    private long earlierRows;
    private long earlierNanos;
    private Metrics earlierMetrics = Metrics.EMPTY;

    BundlePageSource(SplitBundle bundle, Function<FileSplit, ConnectorPageSource> opener)
    {
        this.parts = bundle.parts().iterator();
        this.opener = opener;
    }

    @Override
    public @Nullable SourcePage getNextSourcePage()
    {
        if (current.isFinished() && parts.hasNext()) {
            ConnectorPageSource next = opener.apply(parts.next());
            earlierBytes += current.getCompletedBytes();
            earlierRows += current.getCompletedPositions().orElse(0);
            earlierNanos += current.getReadTimeNanos();
            earlierMetrics = getMetrics();
            // A source that has run to its end has closed itself
            current = next;
        }
        return current.getNextSourcePage();
    }

    @Override
    public boolean isFinished()
    {
        return current.isFinished() && !parts.hasNext();
    }

    @Override
    public long getCompletedBytes()
    {
        return earlierBytes + current.getCompletedBytes();
    }

    @Override
    public OptionalLong getCompletedPositions()
    {
        return OptionalLong.of(earlierRows + current.getCompletedPositions().orElse(0));
    }

    @Override
    public long getReadTimeNanos()
    {
        return earlierNanos + current.getReadTimeNanos();
    }

    @Override
    public Metrics getMetrics()
    {
        return earlierMetrics.mergeWith(current.getMetrics());
    }

    @Override
    public void close()
            throws IOException
    {
        current.close();
    }
}
