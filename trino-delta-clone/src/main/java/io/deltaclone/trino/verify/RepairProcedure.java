package io.deltaclone.trino.verify;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.verify.Inspector;
import io.deltaclone.operation.verify.Level;
import io.deltaclone.operation.verify.Repairer;
import io.deltaclone.operation.verify.Repairs;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.registry.Lease;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.QueryEndListener;
import io.deltaclone.trino.read.RowStreamTable;
import io.deltaclone.trino.read.SplitWorker;
import io.deltaclone.trino.write.ExecuteHandle;
import io.deltaclone.trino.write.TableProcedure;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_REPAIRABLE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code ALTER TABLE t EXECUTE repair}. The scan's splits are batches of files, and each gives one row: its {@link Repairs} as JSON.
 */
final class RepairProcedure
        implements TableProcedure, SplitWorker, QueryEndListener
{
    private static final String LEVEL = "level";
    private static final JsonCodec<Repairs> CODEC = JsonCodec.jsonCodec(Repairs.class);
    // The engine passes on only columns that the table has
    private static final Column CARRIER = Column.PATH;

    static final TableProcedureMetadata METADATA = new TableProcedureMetadata(
            "REPAIR",
            TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
            List.of(stringProperty(LEVEL, "How much of each file to check: size, footer or content", "size", false)));

    private final CloneCatalog catalog;
    private final LinkedCatalogs linked;
    private final Repairer repairer;
    private final Inspector inspector;
    private final FileWork fileWork;
    private final Operations operations;
    private final Map<String, Run> runsByQuery = new ConcurrentHashMap<>();

    private record Run(Operation operation, AtomicBoolean killed, Lease<Attempt> attempt) {}

    @Inject
    RepairProcedure(CloneCatalog catalog, LinkedCatalogs linked, Repairer repairer, Inspector inspector, FileWork fileWork, Operations operations)
    {
        this.catalog = catalog;
        this.linked = linked;
        this.repairer = repairer;
        this.inspector = inspector;
        this.fileWork = fileWork;
        this.operations = operations;
    }

    @Override
    public Map<String, String> plan(ConnectorSession session, OpenDeltaTable table, Map<String, Object> properties)
    {
        if (!Column.all(table.snapshot().definition()).contains(CARRIER)) {
            throw new TrinoException(NOT_SUPPORTED, "repair needs the hidden column \"$path\". Rename the table's own column of that name");
        }
        linked.bringToWorkers(session);
        return Map.of(LEVEL, Arguments.choice(LEVEL, (String) properties.get(LEVEL), Level.SIZE).name());
    }

    @Override
    public List<Column> columns(ExecuteHandle handle)
    {
        return List.of(CARRIER);
    }

    @Override
    public TableHandle scan(ConnectorSession session, ExecuteHandle handle, OpenDeltaTable table, TableHandle selected)
    {
        if (!selected.selection().enforced().isAll()) {
            throw new TrinoException(NOT_SUPPORTED, "repair takes no WHERE clause. It changes only the files that are faulty");
        }
        Level level = Level.valueOf(handle.argument(LEVEL));
        return selected.withWork(() -> repairer.batches(session, table, run(session, table).operation())
                .map(batch -> new BatchSplit(table.name().getTableName(), table.root(), Optional.of(batch), level)));
    }

    @Override
    public boolean handles(ConnectorSplit split)
    {
        return split instanceof BatchSplit;
    }

    @Override
    public ConnectorPageSource pages(ConnectorSession session, ConnectorSplit split)
    {
        BatchSplit work = (BatchSplit) split;
        return BackgroundRows.start(fileWork, checkCancelled -> {
            Repairs repairs = inspector.repair(session, work.batch().orElseThrow(), work.level(), checkCancelled);
            return RowStreamTable.pages(session, List.of(CARRIER.metadata()), Stream.of(List.of(CODEC.toJson(repairs))));
        });
    }

    @Override
    public ConnectorPageSink createSink(ConnectorSession session, ExecuteHandle handle)
    {
        return new RowsAsFragments();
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
        List<Repairs> batches = fragments.stream().map(fragment -> CODEC.fromJson(fragment.getInput())).toList();
        FileTotals repaired = new FileTotals(sum(batches, batch -> batch.repaired().files()), sum(batches, batch -> batch.repaired().bytes()));
        return operations.complete(run.operation(), () -> {
            run.operation().expect(repaired);
            repairer.commit(session, table, batches, run.operation());
            run.attempt().close();
            batches.stream().flatMap(batch -> batch.example().stream()).findFirst().ifPresent(example -> {
                throw new TrinoException(DELTA_CLONE_NOT_REPAIRABLE, ("Repaired %s files of %s. For %s more, no relative has a sound copy, "
                        + "as for %s. system.verify lists them. Restore them from a backup, or run this again once every relative can be read")
                        .formatted(repaired.files(), catalog.qualify(table.name()), sum(batches, Repairs::faulty), example));
            });
            return ImmutableMap.of(
                    "checked_files_count", sum(batches, Repairs::checked),
                    "repaired_files_count", repaired.files(),
                    "repaired_bytes", repaired.bytes(),
                    "unverified_files_count", sum(batches, Repairs::unverified));
        });
    }

    private static long sum(List<Repairs> batches, ToLongFunction<Repairs> count)
    {
        return batches.stream().mapToLong(count).sum();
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
            TableName name = catalog.qualify(table.name());
            Lease<Attempt> attempt = repairer.announce(session, table);
            return new Run(operations.start(session, Calls.stoppingWhen(killed), "repair", name, name), killed, attempt);
        });
    }

    private static final class RowsAsFragments
            implements ConnectorPageSink
    {
        private final List<Slice> rows = new ArrayList<>();

        @Override
        public CompletableFuture<?> appendPage(Page page)
        {
            for (int position = 0; position < page.getPositionCount(); position++) {
                rows.add(VARCHAR.getSlice(page.getBlock(0), position).copy());
            }
            return NOT_BLOCKED;
        }

        @Override
        public CompletableFuture<Collection<Slice>> finish()
        {
            return CompletableFuture.completedFuture(rows);
        }

        @Override
        public void abort() {}
    }
}
