package io.deltaclone.trino.clone;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.upkeep.Detacher;
import io.deltaclone.operation.upkeep.Detacher.Scope;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.registry.Lease;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.QueryEndListener;
import io.deltaclone.trino.write.ExecuteHandle;
import io.deltaclone.trino.write.TableProcedure;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.session.PropertyMetadata.stringProperty;

/**
 * {@code ALTER TABLE t EXECUTE detach}. The scan's splits are the copies, so the workers make them; no row is read.
 */
final class DetachProcedure
        implements TableProcedure, QueryEndListener
{
    private static final String SCOPE = "scope";

    static final TableProcedureMetadata METADATA = new TableProcedureMetadata(
            "DETACH",
            TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
            List.of(stringProperty(SCOPE, "Which borrowed files to copy: all or at_risk", "all", false)));

    private final CloneCatalog catalog;
    private final Detacher detacher;
    private final Operations operations;
    private final Map<String, Run> runsByQuery = new ConcurrentHashMap<>();

    private record Run(Operation operation, AtomicBoolean killed, Lease<Attempt> attempt) {}

    @Inject
    DetachProcedure(CloneCatalog catalog, Detacher detacher, Operations operations)
    {
        this.catalog = catalog;
        this.detacher = detacher;
        this.operations = operations;
    }

    @Override
    public Map<String, String> plan(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            OpenDeltaTable table,
            Map<String, Object> properties)
    {
        Protocols.checkWritable(table.snapshot().definition().protocol(), table.snapshot().root(), "detach");
        return Map.of(SCOPE, Arguments.choice(SCOPE, (String) properties.get(SCOPE), Scope.ALL).name());
    }

    @Override
    public List<Column> columns(ExecuteHandle handle)
    {
        return handle.target().columnsToMove();
    }

    @Override
    public TableHandle scan(ConnectorSession session, ExecuteHandle handle, OpenDeltaTable table, TableHandle selected)
    {
        if (!selected.selection().enforced().isAll()) {
            throw new TrinoException(NOT_SUPPORTED, "detach takes no WHERE clause. To copy only what the source has removed, pass scope => 'at_risk'");
        }
        return selected.withWork(() -> {
            Operation operation = run(session, table).operation();
            Instant reusableSince = Copier.reusableSince(table.snapshot().definition());
            return detacher.transfers(session, table, Scope.valueOf(handle.argument(SCOPE)), operation)
                    .map(transfer -> new CopySplit(transfer, reusableSince.toEpochMilli()));
        });
    }

    @Override
    public ConnectorPageSink createSink(ConnectorSession session, ExecuteHandle handle)
    {
        return new NoRows();
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            ExecuteHandle handle,
            OpenDeltaTable table,
            Collection<Slice> fragments,
            List<AddFile> scannedFiles)
    {
        Run run = run(session, table);
        Operation operation = run.operation();
        // A store may count whole seconds, and its clock may lag
        Instant copiedSince = session.getStart().minusSeconds(5);
        FileTotals moved = operations.complete(
                operation,
                () -> detacher.finish(session, table.table(), Scope.valueOf(handle.argument(SCOPE)), copiedSince, operation));
        run.attempt().close();
        detacher.releasePins(session, table);
        return ImmutableMap.of("copied_files_count", moved.files(), "copied_bytes", moved.bytes());
    }

    @Override
    public void queryEnded(ConnectorSession session)
    {
        Run run = runsByQuery.remove(session.getQueryId());
        if (run != null) {
            run.killed().set(true);
            run.attempt().abandon();
            operations.fail(run.operation(), "The query failed or was killed");
        }
    }

    private Run run(ConnectorSession session, OpenDeltaTable table)
    {
        return runsByQuery.computeIfAbsent(session.getQueryId(), _ -> {
            AtomicBoolean killed = new AtomicBoolean();
            TableName name = catalog.qualify(table.table().name());
            String source = Lineage.of(table.snapshot()).map(Lineage::source).orElse(name.toString());
            Lease<Attempt> attempt = detacher.announce(session, table);
            return new Run(operations.start(session, Calls.stoppingWhen(killed), "detach", source, name), killed, attempt);
        });
    }

    private static final class NoRows
            implements ConnectorPageSink
    {
        @Override
        public CompletableFuture<?> appendPage(Page page)
        {
            throw new IllegalStateException("A detach scans no rows");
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
