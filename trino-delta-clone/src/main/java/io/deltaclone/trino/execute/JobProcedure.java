package io.deltaclone.trino.execute;

import io.airlift.slice.Slice;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.filter.PartitionFilter;
import io.deltaclone.trino.write.ExecuteHandle;
import io.deltaclone.trino.write.TableProcedure;
import io.deltaclone.write.common.Fragments;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorSession;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * An {@code ALTER TABLE ... EXECUTE} whose statement runs on a thread of the coordinator, just as a {@code CALL} does. The query scans no
 * rows: its splits carry the statement's tasks to the workers.
 */
public abstract class JobProcedure
        implements TableProcedure
{
    private final Executions executions;

    /**
     * @param written the catalog that it changes
     */
    public record Statement(CloneCatalog written, Body body) {}

    public interface Body
    {
        /**
         * @param where empty unless the statement takes and has a WHERE clause
         * @return the rows of the statement's result
         */
        Map<String, Long> run(Optional<PartitionFilter> where);
    }

    protected JobProcedure(Executions executions)
    {
        this.executions = executions;
    }

    /**
     * EXPLAIN calls this too, so it must change nothing.
     */
    protected abstract Statement prepare(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            OpenDeltaTable table,
            Map<String, Object> properties);

    /**
     * Empty if the statement takes a WHERE clause.
     */
    protected abstract Optional<String> objectionToWhere();

    @Override
    public final Map<String, String> plan(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            OpenDeltaTable table,
            Map<String, Object> properties)
    {
        executions.add(session, prepare(session, accessControl, table, properties));
        return Map.of();
    }

    @Override
    public final boolean writesRows()
    {
        return false;
    }

    @Override
    public final List<Column> columns(ExecuteHandle handle)
    {
        return List.of(Column.all(handle.target().definition()).getFirst());
    }

    @Override
    public final TableHandle scan(ConnectorSession session, ExecuteHandle handle, OpenDeltaTable table, TableHandle selected)
    {
        if (!selected.selection().constrained().isEmpty() && objectionToWhere().isPresent()) {
            throw new TrinoException(NOT_SUPPORTED, objectionToWhere().get());
        }
        Optional<PartitionFilter> where = WhereClause.toFilter(selected);
        return selected.withSplits(() -> executions.of(session).start(where));
    }

    @Override
    public final ConnectorPageSink createSink(ConnectorSession session, ExecuteHandle handle)
    {
        return new NoRows();
    }

    @Override
    public final Map<String, Long> finish(
            ConnectorSession session,
            ExecuteHandle handle,
            OpenDeltaTable table,
            Fragments fragments,
            ActionSpool scannedFiles)
    {
        return executions.of(session).finish();
    }

    private static final class NoRows
            implements ConnectorPageSink
    {
        @Override
        public CompletableFuture<?> appendPage(Page page)
        {
            throw new IllegalStateException("A job scans no rows");
        }

        @Override
        public CompletableFuture<Collection<Slice>> finish()
        {
            return CompletableFuture.completedFuture(List.of());
        }

        @Override
        public void abort() {}
    }
}
