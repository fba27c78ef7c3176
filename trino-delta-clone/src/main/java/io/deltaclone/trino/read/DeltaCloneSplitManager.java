package io.deltaclone.trino.read;

import com.google.inject.Inject;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.TableScans;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

import java.util.Set;

final class DeltaCloneSplitManager
        implements ConnectorSplitManager
{
    private final TableScans tables;
    private final FunctionScans functions;

    @Inject
    DeltaCloneSplitManager(TableScans tables, FunctionScans functions)
    {
        this.tables = tables;
        this.functions = functions;
    }

    @Override
    public ConnectorSplitSource getSplits(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableHandle table, Set<ColumnHandle> dynamicFilterColumns, Constraint constraint)
    {
        return tables.splits(session, (TableHandle) table, dynamicFilterColumns, constraint);
    }

    @Override
    public ConnectorSplitSource getSplits(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableFunctionHandle function)
    {
        return functions.find(function).splitsOf(session, function);
    }
}
