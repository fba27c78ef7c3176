package io.deltaclone.trino.read;

import com.google.inject.Inject;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.TableScans;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.trino.types.ShownPages;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;

import java.util.List;
import java.util.Optional;
import java.util.Set;

final class DeltaClonePageSourceProvider
        implements ConnectorPageSourceProvider
{
    private final TableScans tables;
    private final ShownPages shown;
    private final Set<SplitWorker> workers;

    @Inject
    DeltaClonePageSourceProvider(TableScans tables, ShownPages shown, Set<SplitWorker> workers)
    {
        this.tables = tables;
        this.shown = shown;
        this.workers = workers;
    }

    @Override
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit split,
            ConnectorTableHandle table,
            Optional<ConnectorTableCredentials> credentials,
            List<ColumnHandle> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory)
    {
        for (SplitWorker worker : workers) {
            if (worker.handles(split)) {
                return worker.pages(session, split);
            }
        }
        List<Column> scanned = columns.stream().map(Column.class::cast).toList();
        AggregatedMemoryContext reported = AggregatedMemoryContext.newAggregatedMemoryContext(memory);
        TableHandle handle = (TableHandle) table;
        return shown.of(handle, scanned, read -> tables.pages(session, handle, split, read, dynamicFilter, reported));
    }
}
