package io.deltaclone.trino.read;

import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

/**
 * Runs a table function whose rows come from splits. Bind one into the set of these for each such function.
 */
public interface FunctionScan
{
    boolean handles(ConnectorTableFunctionHandle function);

    ConnectorSplitSource splits(ConnectorSession session, ConnectorTableFunctionHandle function);

    ConnectorPageSource pages(ConnectorSession session, ConnectorTableFunctionHandle function, ConnectorSplit split);
}
