package io.deltaclone.trino.write;

import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.trino.common.QueryTables;
import io.deltaclone.trino.ddl.NewTable;
import io.deltaclone.trino.ddl.TableCreation;
import io.deltaclone.write.Commits;
import io.deltaclone.write.PendingWrites;
import io.deltaclone.write.common.Fragments;
import io.deltaclone.write.common.WriteId;
import io.deltaclone.write.common.WriteTarget;
import io.deltaclone.write.expression.term.Environment;
import io.deltaclone.write.rule.RowRules;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * The coordinator's side of one query's writes.
 */
public final class WritePlanner
{
    public record Factory(TableCreation creation, StorageFactory storages, Map<String, TableProcedure> procedures)
    {
        @Inject
        public Factory {}

        public WritePlanner create(QueryTables tables)
        {
            return new WritePlanner(this, tables);
        }
    }

    private final Factory shared;
    private final QueryTables tables;
    private final PendingWrites pending = new PendingWrites();
    private volatile boolean sinkFillsOmittedColumns;

    private WritePlanner(Factory shared, QueryTables tables)
    {
        this.shared = shared;
        this.tables = tables;
    }

    /**
     * Deletes the files of every write that has not reached its commit.
     */
    public void rollback()
    {
        pending.rollback();
    }

    CreateHandle beginCreate(ConnectorSession session, ConnectorTableMetadata metadata, boolean replace)
    {
        NewTable table = replacingWhatWasRead(session, shared.creation().plan(session, metadata, replace));
        CreateHandle handle = new CreateHandle(table, WriteId.random());
        pending.begin(shared.storages().create(session.getIdentity()), handle.target(), table.replacedVersion().isEmpty());
        return handle;
    }

    void finishCreate(ConnectorSession session, CreateHandle handle, Collection<Slice> reported)
    {
        pending.commit(handle.target(), reported, fragments ->
                shared.creation().commit(session, handle.table(), fragments::newFiles, fragments.outputMetrics()));
    }

    Optional<ConnectorTableLayout> insertLayout(TableHandle table)
    {
        // The engine asks whether it may omit columns without naming the table, but only after it has asked for this
        sinkFillsOmittedColumns = Layouts.leavesDefaultsToSink(table.definition());
        return Layouts.forInsert(table.definition());
    }

    boolean sinkFillsOmittedColumns()
    {
        return sinkFillsOmittedColumns;
    }

    InsertHandle beginInsert(ConnectorSession session, TableHandle table, List<ColumnHandle> columns)
    {
        Snapshot snapshot = writable(session, table);
        List<String> names = names(columns).toList();
        // Refuses rules that can't be evaluated before any work is done
        RowRules.forInsert(table.definition(), Environment.of(session), names);
        return new InsertHandle(table.name(), begin(snapshot), names);
    }

    void finishInsert(ConnectorSession session, InsertHandle handle, List<ConnectorTableHandle> sources, Collection<Slice> reported)
    {
        pending.commit(handle.target(), reported, fragments ->
                commits(session, handle.name()).insert(fragments, scans(sources)));
    }

    MergeHandle beginMerge(ConnectorSession session, TableHandle table, Collection<Collection<ColumnHandle>> updatedColumns)
    {
        Snapshot snapshot = writable(session, table);
        List<Set<String>> assignments = updatedColumns.stream().<Set<String>>map(columns -> names(columns).collect(toImmutableSet())).toList();
        RowRules.forUpdate(table.definition(), Environment.of(session), assignments);
        return new MergeHandle(table, begin(snapshot), assignments);
    }

    void finishMerge(ConnectorSession session, MergeHandle handle, List<ConnectorTableHandle> sources, Collection<Slice> reported)
    {
        pending.commit(handle.target(), reported, fragments ->
                commits(session, handle.scan().name()).merge(fragments, handle.scan(), scans(sources)));
    }

    OptionalLong removeFiles(ConnectorSession session, String operation, TableHandle table)
    {
        return new Commits(session, writable(session, table)).removeFiles(operation, table);
    }

    ExecuteHandle planExecute(ConnectorSession session, ConnectorAccessControl accessControl, TableHandle table, String procedure, Map<String, Object> properties)
    {
        procedure(procedure).checkAccess(accessControl, table.name());
        OpenDeltaTable open = tables.get(session, table.name());
        Map<String, String> arguments = procedure(procedure).plan(session, accessControl, open, properties);
        return new ExecuteHandle(procedure, table.name(), WriteTarget.of(open.snapshot()), arguments);
    }

    TableProcedure procedure(ExecuteHandle handle)
    {
        return procedure(handle.procedure());
    }

    private TableProcedure procedure(String name)
    {
        return requireNonNull(shared.procedures().get(name), name);
    }

    TableHandle beginExecute(ConnectorSession session, ExecuteHandle handle, TableHandle selected)
    {
        if (procedure(handle).writesRows() && !selected.selectsWholeFiles()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "The WHERE clause of %s must select whole files. Compare only partition columns, \"$path\", \"$file_size\" and \"$file_modified_time\" with constants"
                            .formatted(handle.procedure().toLowerCase(ENGLISH)));
        }
        OpenDeltaTable open = tables.get(session, handle.name());
        if (procedure(handle).writesRows()) {
            pending.begin(open.snapshot().storage(), handle.target(), false);
        }
        return procedure(handle).scan(session, handle, open, selected);
    }

    Map<String, Long> finishExecute(ConnectorSession session, ExecuteHandle handle, Collection<Slice> fragments, List<Object> scannedFiles)
    {
        Map<String, Long> result = new LinkedHashMap<>();
        try (ActionSpool files = scannedFiles.stream().map(ActionSpool.class::cast).findFirst().orElseGet(ActionSpool::new)) {
            Consumer<Fragments> finish = written ->
                    result.putAll(procedure(handle).finish(session, handle, tables.get(session, handle.name()), written, files));
            if (procedure(handle).writesRows()) {
                pending.commit(handle.target(), fragments, finish);
            }
            else {
                finish.accept(new Fragments());
            }
        }
        result.putAll(procedure(handle).followUp(session, handle, tables.get(session, handle.name())));
        return result;
    }

    // The query reads the table as it was at analysis. A commit that came between then and the plan must conflict, or its rows would be lost.
    private NewTable replacingWhatWasRead(ConnectorSession session, NewTable plan)
    {
        if (plan.replacedVersion().isEmpty()) {
            return plan;
        }
        return tables.find(session, plan.table().name())
                .map(OpenDeltaTable::snapshot)
                .filter(read -> read.root().equals(plan.location()) && read.version() < plan.replacedVersion().orElseThrow())
                .map(read -> new NewTable(plan.table(), plan.definition(), OptionalLong.of(read.version())))
                .orElse(plan);
    }

    private Snapshot writable(ConnectorSession session, TableHandle table)
    {
        Snapshot snapshot = tables.get(session, table.name()).snapshot();
        if (snapshot.version() != table.version()) {
            throw new TrinoException(NOT_SUPPORTED, "Version %s of table %s is not its latest, so it can't be changed. Clone that version and change the clone".formatted(table.version(), table.name()));
        }
        snapshot.checkWritable();
        return snapshot;
    }

    private WriteTarget begin(Snapshot snapshot)
    {
        WriteTarget target = WriteTarget.of(snapshot);
        pending.begin(snapshot.storage(), target, false);
        return target;
    }

    private Commits commits(ConnectorSession session, SchemaTableName name)
    {
        return new Commits(session, tables.get(session, name).snapshot());
    }

    private static Stream<String> names(Collection<ColumnHandle> columns)
    {
        return columns.stream().map(column -> ((Column) column).field().name());
    }

    private static List<TableHandle> scans(List<ConnectorTableHandle> sources)
    {
        return sources.stream().filter(TableHandle.class::isInstance).map(TableHandle.class::cast).toList();
    }
}
