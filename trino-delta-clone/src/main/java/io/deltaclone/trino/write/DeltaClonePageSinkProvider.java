package io.deltaclone.trino.write;

import com.google.inject.Inject;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.write.Sinks;
import io.deltaclone.write.common.WriteTarget;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;

import java.util.Optional;

public final class DeltaClonePageSinkProvider
        implements ConnectorPageSinkProvider
{
    private final Sinks sinks;
    private final TableProcedures procedures;

    @Inject
    DeltaClonePageSinkProvider(Sinks sinks, TableProcedures procedures)
    {
        this.sinks = sinks;
        this.procedures = procedures;
    }

    @Override
    public ConnectorPageSink createPageSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorOutputTableHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        WriteTarget target = ((CreateHandle) handle).target();
        return sinks.forNewRows(session, target, target.definition().schema().fields().stream().map(DeltaField::name).toList());
    }

    @Override
    public ConnectorPageSink createPageSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorInsertTableHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        InsertHandle insert = (InsertHandle) handle;
        return sinks.forNewRows(session, insert.target(), insert.columns());
    }

    @Override
    public ConnectorPageSink createPageSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableExecuteHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        ExecuteHandle execute = (ExecuteHandle) handle;
        return procedures.of(execute).createSink(session, execute);
    }

    @Override
    public ConnectorMergeSink createMergeSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorMergeTableHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        MergeHandle merge = (MergeHandle) handle;
        return sinks.forMerge(session, merge.target(), merge.assignments());
    }
}
