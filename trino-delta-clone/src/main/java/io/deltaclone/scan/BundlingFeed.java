package io.deltaclone.scan;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.predicate.TupleDomain;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Bundles a scan's small files once there are enough to keep every thread of the cluster busy. The more there are, the larger the bundles.
 */
final class BundlingFeed
        implements SplitFeed
{
    private static final int SPLITS_FOR_EACH_THREAD = 8;
    private static final int MAX_PARTS = 64;

    private final SplitFeed feed;
    private final long filesForEachPart;
    private final long maxBytes;
    private final List<FileSplit> parts = new ArrayList<>();
    private long bytes;
    private long files;

    BundlingFeed(SplitFeed feed, long clusterThreads, long maxBytes)
    {
        this.feed = feed;
        this.filesForEachPart = SPLITS_FOR_EACH_THREAD * clusterThreads;
        this.maxBytes = maxBytes;
    }

    @Override
    public boolean advance(TupleDomain<ColumnHandle> dynamicFilter, Consumer<ConnectorSplit> splits)
    {
        boolean more = feed.advance(dynamicFilter, split -> add((FileSplit) split, splits));
        if (!more) {
            flush(splits);
        }
        return more;
    }

    private void add(FileSplit split, Consumer<ConnectorSplit> splits)
    {
        if (split.sticky() || split.file().size() >= maxBytes) {
            splits.accept(split);
            return;
        }
        parts.add(split);
        bytes += split.file().size();
        files++;
        if (bytes >= maxBytes || parts.size() >= Math.min(MAX_PARTS, 1 + files / filesForEachPart)) {
            flush(splits);
        }
    }

    private void flush(Consumer<ConnectorSplit> splits)
    {
        if (!parts.isEmpty()) {
            splits.accept(parts.size() == 1 ? parts.getFirst() : new SplitBundle(List.copyOf(parts), Math.min(1, parts.stream().mapToDouble(FileSplit::weight).sum())));
        }
        parts.clear();
        bytes = 0;
    }

    @Override
    public Optional<List<Object>> tableExecuteInfo()
    {
        return feed.tableExecuteInfo();
    }

    @Override
    public void close()
    {
        feed.close();
    }
}
