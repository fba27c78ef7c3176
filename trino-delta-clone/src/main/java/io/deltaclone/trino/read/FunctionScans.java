package io.deltaclone.trino.read;

import com.google.common.collect.MoreCollectors;
import com.google.inject.Inject;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.TableFunctionProcessorProvider;
import io.trino.spi.function.table.TableFunctionProcessorProviderFactory;
import io.trino.spi.function.table.TableFunctionProcessorState;
import io.trino.spi.function.table.TableFunctionSplitProcessor;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Passes each table function to its {@link FunctionScan}.
 */
final class FunctionScans
        implements FunctionProvider
{
    private final List<FunctionScan<?>> scans;

    @Inject
    FunctionScans(Set<ConnectorTableFunction> functions)
    {
        this.scans = functions.stream().<FunctionScan<?>>map(function -> (FunctionScan<?>) function).toList();
    }

    FunctionScan<?> find(ConnectorTableFunctionHandle function)
    {
        return scans.stream().filter(scan -> scan.handles(function)).collect(MoreCollectors.onlyElement());
    }

    @Override
    public TableFunctionProcessorProviderFactory getTableFunctionProcessorProviderFactory(ConnectorTableFunctionHandle function)
    {
        FunctionScan<?> scan = find(function);
        return () -> new TableFunctionProcessorProvider()
        {
            @Override
            public TableFunctionSplitProcessor getSplitProcessor(ConnectorSession session, ConnectorTableFunctionHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorSplit split)
            {
                try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                    return new Processor(scan.pagesOf(session, handle, split));
                }
            }
        };
    }

    private record Processor(ConnectorPageSource source)
            implements TableFunctionSplitProcessor
    {
        @Override
        public TableFunctionProcessorState process()
        {
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
                if (source.isFinished()) {
                    return TableFunctionProcessorState.Finished.FINISHED;
                }
                SourcePage page = source.getNextSourcePage();
                return page == null || page.getPositionCount() == 0
                        ? TableFunctionProcessorState.Blocked.blocked(source.isBlocked().thenApply(_ -> null))
                        : TableFunctionProcessorState.Processed.produced(page.getPage());
            }
        }

        @Override
        public void close()
                throws IOException
        {
            source.close();
        }
    }
}
