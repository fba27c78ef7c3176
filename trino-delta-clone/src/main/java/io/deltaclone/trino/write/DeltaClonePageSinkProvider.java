package io.deltaclone.trino.write;

import com.google.inject.Inject;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.trino.types.StoredPages;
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

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

final class DeltaClonePageSinkProvider
        implements ConnectorPageSinkProvider
{
    private final Sinks sinks;
    private final Map<String, TableProcedure> procedures;
    private final StoredPages stored;

    @Inject
    DeltaClonePageSinkProvider(Sinks sinks, Map<String, TableProcedure> procedures, StoredPages stored)
    {
        this.sinks = sinks;
        this.procedures = procedures;
        this.stored = stored;
    }

    @Override
    public ConnectorPageSink createPageSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorOutputTableHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        WriteTarget target = ((CreateHandle) handle).target();
        List<String> columns = target.definition().schema().fields().stream().map(DeltaField::name).toList();
        return stored.ofNewRows(target.definition(), columns, sinks.forNewRows(session, target, columns));
    }

    @Override
    public ConnectorPageSink createPageSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorInsertTableHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        InsertHandle insert = (InsertHandle) handle;
        ConnectorPageSink sink = sinks.forNewRows(session, insert.target(), insert.columns());
        return stored.ofNewRows(insert.target().definition(), insert.columns(), sink);
    }

    @Override
    public ConnectorPageSink createPageSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableExecuteHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        ExecuteHandle execute = (ExecuteHandle) handle;
        TableProcedure procedure = requireNonNull(procedures.get(execute.procedure()));
        return stored.ofMovedRows(execute.target().definition(), procedure.columns(execute), procedure.createSink(session, execute));
    }

    @Override
    public ConnectorMergeSink createMergeSink(ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorMergeTableHandle handle, Optional<ConnectorTableCredentials> credentials, ConnectorPageSinkId id)
    {
        MergeHandle merge = (MergeHandle) handle;
        return stored.ofChangedRows(merge.target().definition(), sinks.forMerge(session, merge.target(), merge.assignments()));
    }
}
