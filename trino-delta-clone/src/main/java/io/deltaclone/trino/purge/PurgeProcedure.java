package io.deltaclone.trino.purge;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.airlift.json.JsonCodec;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.purge.OldCopies;
import io.deltaclone.operation.purge.PurgeReport;
import io.deltaclone.operation.purge.Purger;
import io.deltaclone.operation.upkeep.OnClones;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.BranchAccess;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.write.ExecuteHandle;
import io.deltaclone.trino.write.OptimizeProcedure;
import io.deltaclone.trino.write.TableProcedure;
import io.deltaclone.write.common.Fragments;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.session.PropertyMetadata.stringProperty;

/**
 * {@code ALTER TABLE t EXECUTE purge}. The workers rewrite files just as for {@code optimize}, and the coordinator does the rest.
 */
final class PurgeProcedure
        implements TableProcedure
{
    private static final String ON_CLONES = "on_clones";
    private static final String VISIBLE_CLONES = "visible_clones";
    private static final JsonCodec<List<String>> NAMES = JsonCodec.listJsonCodec(String.class);

    static final TableProcedureMetadata METADATA = new TableProcedureMetadata(
            "PURGE",
            TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
            List.of(stringProperty(ON_CLONES, "What to do about old files that clones need: fail, keep or break", "fail", false)));

    private final CloneCatalog catalog;
    private final OptimizeProcedure optimize;
    private final Purger purger;
    private final OldCopies copies;
    private final BranchAccess branchAccess;
    private final Operations operations;
    private final Calls calls;

    @Inject
    PurgeProcedure(
            CloneCatalog catalog,
            OptimizeProcedure optimize,
            Purger purger,
            OldCopies copies,
            BranchAccess branchAccess,
            Operations operations,
            Calls calls)
    {
        this.catalog = catalog;
        this.optimize = optimize;
        this.purger = purger;
        this.copies = copies;
        this.branchAccess = branchAccess;
        this.operations = operations;
        this.calls = calls;
    }

    @Override
    public void checkAccess(ConnectorAccessControl accessControl, SchemaTableName table)
    {
        optimize.checkAccess(accessControl, table);
        new CloneRights(accessControl).checkCanDrop(table);
    }

    @Override
    public Map<String, String> plan(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            OpenDeltaTable table,
            Map<String, Object> properties)
    {
        OnClones onClones = Arguments.choice(ON_CLONES, (String) properties.get(ON_CLONES), OnClones.FAIL);
        Purger.checkPurgeable(table.snapshot());
        // The engine hands over no access control later
        List<String> visible = copies.visible(session, new CloneRights(branchAccess.of(session, accessControl), accessControl), table);
        return Map.of(ON_CLONES, onClones.name(), VISIBLE_CLONES, NAMES.toJson(visible));
    }

    @Override
    public List<Column> columns(ExecuteHandle handle)
    {
        return optimize.columns(handle);
    }

    @Override
    public Optional<ConnectorTableLayout> layout(ExecuteHandle handle)
    {
        return optimize.layout(handle);
    }

    @Override
    public TableHandle scan(ConnectorSession session, ExecuteHandle handle, OpenDeltaTable table, TableHandle selected)
    {
        if (!selected.selection().enforced().isAll()) {
            throw new TrinoException(NOT_SUPPORTED, "purge takes no WHERE clause: it removes the whole table's history. Leave it out");
        }
        Runnable checkCancelled = calls.watch(session);
        // Only once the scan has begun, so that EXPLAIN reads no footer
        Supplier<Predicate<AddFile>> rewritten =
                Suppliers.memoize(() -> purger.filesToRewrite(session, table, onClones(handle), checkCancelled));
        return selected.withFileFilter(file -> rewritten.get().test(file));
    }

    @Override
    public ConnectorPageSink createSink(ConnectorSession session, ExecuteHandle handle)
    {
        return optimize.createSink(session, handle);
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            ExecuteHandle handle,
            OpenDeltaTable table,
            Fragments fragments,
            ActionSpool scannedFiles)
    {
        long hiddenRows = scannedFiles.of(AddFile.class).mapToLong(AddFile::deletedRows).sum();
        return ImmutableMap.<String, Long>builder()
                .putAll(optimize.finish(session, handle, table, fragments, scannedFiles))
                .put("removed_hidden_rows_count", hiddenRows)
                .buildOrThrow();
    }

    @Override
    public Map<String, Long> followUp(ConnectorSession session, ExecuteHandle handle, OpenDeltaTable table)
    {
        TableName name = catalog.qualify(table.name());
        Operation operation = operations.start(session, calls.watched(session), "purge", name, name);
        PurgeReport report = operations.complete(operation, () -> purger.finish(session, table, onClones(handle), operation));

        Map<String, Long> metrics = new LinkedHashMap<>();
        metrics.put("removed_versions_count", report.versions());
        metrics.put("deleted_files_count", report.deleted().files());
        metrics.put("deleted_bytes", report.deleted().bytes());
        metrics.put("deleted_log_files_count", report.logFiles());
        metrics.put("kept_for_clones_files_count", report.keptFiles());
        metrics.put("foreign_files_count", report.foreignFiles());
        metrics.put("clones_with_old_rows_count", (long) report.oldCopies().size());
        Set<String> visible = Set.copyOf(NAMES.fromJson(handle.argument(VISIBLE_CLONES)));
        report.oldCopies().stream().filter(visible::contains).forEach(clone -> metrics.put("old_rows_in " + clone, 1L));
        return metrics;
    }

    private static OnClones onClones(ExecuteHandle handle)
    {
        return OnClones.valueOf(handle.argument(ON_CLONES));
    }
}
