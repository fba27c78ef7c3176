package io.deltaclone.trino.read;

import io.deltaclone.scan.TableHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;

/**
 * Does, on a worker, the splits of one kind that {@link TableHandle#withSplits} hands out. Bind one into the set of these.
 */
public interface SplitWorker
{
    boolean handles(ConnectorSplit split);

    ConnectorPageSource pages(ConnectorSession session, ConnectorSplit split);
}
