package io.deltaclone.scan;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.predicate.TupleDomain;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Makes splits step by step. It is used by one thread at a time.
 */
public interface SplitFeed
        extends AutoCloseable
{
    /**
     * Does a small amount of work, such as looking at one file, and may add splits. False once there is none left.
     */
    boolean advance(TupleDomain<ColumnHandle> dynamicFilter, Consumer<ConnectorSplit> splits);

    /**
     * Present exactly for the scan of an {@code ALTER TABLE ... EXECUTE}.
     */
    default Optional<List<Object>> tableExecuteInfo()
    {
        return Optional.empty();
    }

    @Override
    void close();

    static SplitFeed of(Stream<? extends ConnectorSplit> stream)
    {
        Iterator<? extends ConnectorSplit> iterator = stream.iterator();
        return new SplitFeed()
        {
            @Override
            public boolean advance(TupleDomain<ColumnHandle> dynamicFilter, Consumer<ConnectorSplit> splits)
            {
                if (!iterator.hasNext()) {
                    return false;
                }
                splits.accept(iterator.next());
                return true;
            }

            @Override
            public void close()
            {
                stream.close();
            }
        };
    }
}
