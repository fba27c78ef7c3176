package io.deltaclone.trino.read;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.ScanSummaries;
import io.deltaclone.scan.Selection;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.TypeChanges;
import io.deltaclone.scan.file.ReadSession;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.FileSkipper;
import io.deltaclone.scan.skipping.RoundedTimes;
import io.deltaclone.table.BranchName;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.trino.common.QueryTables;
import io.deltaclone.trino.types.TypeMapping;
import io.trino.plugin.base.expression.ConnectorExpressions;
import io.trino.plugin.base.filter.UtcConstraintExtractor;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableProperties;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Constant;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import io.trino.spi.type.Type;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Locale.ENGLISH;

/**
 * Plans the scans of one query.
 */
public final class ScanPlanner
{
    private final Factory shared;
    private final QueryTables tables;
    // Keeps each earlier version for as long as the query runs
    private final Map<Pointer, Snapshot> earlierVersions = new ConcurrentHashMap<>();

    private ScanPlanner(Factory shared, QueryTables tables)
    {
        this.shared = shared;
        this.tables = tables;
    }

    Optional<TableHandle> findTable(ConnectorSession session, SchemaTableName name, Optional<ConnectorTableVersion> startVersion, Optional<ConnectorTableVersion> endVersion)
    {
        if (startVersion.isPresent()) {
            throw new TrinoException(NOT_SUPPORTED, "Read table with start version is not supported. Use the table_changes function");
        }
        Optional<String> branch = endVersion.flatMap(BranchReads::branchIn);
        if (branch.isPresent()) {
            return shared.branches.find(session, tables, new BranchName(name, branch.get()))
                    .map(found -> TableHandle.of(found.name(), found.snapshot()));
        }
        Optional<Snapshot> snapshot = endVersion.isPresent()
                ? findEarlier(session, name, endVersion.get())
                : shared.branches.findTable(session, tables, name).map(OpenDeltaTable::snapshot);
        return snapshot.map(found -> TableHandle.of(name, found));
    }

    // Leaves the latest version alone, which may be damaged or unreadable
    private Optional<Snapshot> findEarlier(ConnectorSession session, SchemaTableName name, ConnectorTableVersion version)
    {
        return shared.catalog.findTable(session, name).map(table -> earlierVersions.computeIfAbsent(
                new Pointer(name, version.getVersionType(), version.getVersion()),
                _ -> TimeTravel.resolve(session, shared.catalog.log(session, table), version)));
    }

    Optional<SystemTable> findMetadataTable(ConnectorSession session, SchemaTableName name)
    {
        int separator = name.getTableName().lastIndexOf('$');
        MetadataTable kind = shared.metadataTables.get(name.getTableName().substring(separator + 1));
        if (separator <= 0 || kind == null) {
            return Optional.empty();
        }
        SchemaTableName tableName = new SchemaTableName(name.getSchemaName(), name.getTableName().substring(0, separator));
        return tables.find(session, tableName).map(table -> shared.branches.open(session, kind, tableName, table));
    }

    TypeMapping types()
    {
        return shared.types;
    }

    Map<String, ColumnHandle> columns(TableHandle table)
    {
        return shared.types.columns(table.definition()).stream()
                .collect(toImmutableMap(column -> column.name().toLowerCase(ENGLISH), column -> column));
    }

    ConnectorTableProperties properties(TableHandle table)
    {
        TupleDomain<Column> predicate = table.selection().singleRow() ? TupleDomain.all() : table.selection().enforced();
        TupleDomain<Column> shown = predicate.filter((column, _) -> !shared.types.differs(column));
        return new ConnectorTableProperties(shown.transformKeys(ColumnHandle.class::cast), Optional.empty(), Optional.empty(), List.of());
    }

    TableStatistics statistics(ConnectorSession session, TableHandle table)
    {
        if (table.selection().singleRow()) {
            return TableStatistics.builder().setRowCount(Estimate.of(1)).build();
        }
        if (!ReadSession.givesStatistics(session)) {
            return TableStatistics.empty();
        }
        Collection<Column> columns = table.selection().columns().orElseGet(() -> Set.copyOf(Column.all(table.definition())));
        return shared.summaries.of(table, table.snapshot(shared.logs, session), columns).toTableStatistics();
    }

    Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(ConnectorSession session, TableHandle table, Constraint constraint)
    {
        Selection before = table.selection();
        if (before.singleRow() || before.limit().isPresent()) {
            return Optional.empty();
        }
        UtcConstraintExtractor.ExtractionResult extracted = ReadSession.skipsData(session)
                ? UtcConstraintExtractor.extractTupleDomain(constraint)
                : new UtcConstraintExtractor.ExtractionResult(TupleDomain.all(), constraint.getExpression());
        TupleDomain<Column> filter = extracted.tupleDomain().transformKeys(Column.class::cast);
        TupleDomain<Column> enforced = filter.filter((column, _) -> column.comesFromLog(table.definition()));
        TupleDomain<Column> remaining = filter.filter((column, _) -> !column.comesFromLog(table.definition()));
        Selection after = before.withFilter(
                before.enforced().intersect(RoundedTimes.onStoredValues(enforced)),
                before.hint().intersect(RoundedTimes.onStoredValues(remaining).filter((column, _) -> FileSkipper.canSkipBy(column))),
                Sets.union(before.constrained(), constrainedColumns(constraint)),
                !extracted.remainingExpression().equals(Constant.TRUE));
        if (after.equals(before)) {
            return Optional.empty();
        }
        TupleDomain<ColumnHandle> forEngine = ReadSession.skipsData(session) ? remaining.transformKeys(ColumnHandle.class::cast) : constraint.getSummary();
        return Optional.of(new ConstraintApplicationResult<>(table.withSelection(after), forEngine, extracted.remainingExpression(), false));
    }

    private static Set<Column> constrainedColumns(Constraint constraint)
    {
        return Stream.concat(
                        constraint.getSummary().getDomains().orElse(Map.of()).keySet().stream(),
                        ConnectorExpressions.extractVariables(constraint.getExpression()).stream().map(variable -> constraint.getAssignments().get(variable.getName())))
                .filter(Column.class::isInstance)
                .map(Column.class::cast)
                .collect(toImmutableSet());
    }

    Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(ConnectorSession session, TableHandle table, long limit)
    {
        Selection selection = table.selection();
        if (!ReadSession.skipsData(session) || selection.singleRow() || !selection.hint().isAll() || selection.limit().orElse(Long.MAX_VALUE) <= limit) {
            return Optional.empty();
        }
        return Optional.of(new LimitApplicationResult<>(table.withSelection(selection.withLimit(limit)), false, false));
    }

    Optional<AggregationApplicationResult<ConnectorTableHandle>> applyCount(ConnectorSession session, TableHandle table, List<AggregateFunction> aggregates, List<List<ColumnHandle>> groupingSets)
    {
        boolean countsAllRows = groupingSets.equals(List.of(List.of()))
                && aggregates.stream().allMatch(aggregate -> aggregate.getFunctionName().equals("count") && aggregate.getArguments().isEmpty() && aggregate.getFilter().isEmpty());
        if (!countsAllRows || !table.selectsWholeFiles() || !ReadSession.skipsData(session)) {
            return Optional.empty();
        }
        validate(session, table);
        OptionalLong rows = shared.summaries.of(table, table.snapshot(shared.logs, session), Set.of()).rows();
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        List<ConnectorExpression> counts = Collections.nCopies(aggregates.size(), new Constant(rows.getAsLong(), BIGINT));
        return Optional.of(new AggregationApplicationResult<>(table.withSelection(table.selection().asSingleRow()), counts, List.of(), Map.of(), false));
    }

    void validate(ConnectorSession session, TableHandle table)
    {
        if (table.work().isPresent()) {
            return;
        }
        TableDefinition definition = table.definition();
        TypeChanges.checkReadable(table.name(), definition.schema());
        boolean unfiltered = !definition.partitionFields().isEmpty()
                && !table.selection().singleRow()
                && table.selection().constrained().stream().noneMatch(column -> column.partitions(definition));
        if (unfiltered && ReadSession.requiresPartitionFilter(session)) {
            throw new TrinoException(
                    StandardErrorCode.QUERY_REJECTED,
                    "Filter required on %s for at least one partition column: %s".formatted(table.name(), String.join(", ", definition.metadata().partitionColumns())));
        }
    }

    private record Pointer(SchemaTableName table, Type type, Object value) {}

    public static final class Factory
    {
        private final TableCatalog catalog;
        private final BranchReads branches;
        private final DeltaLogs logs;
        private final ScanSummaries summaries;
        private final TypeMapping types;
        private final Map<String, MetadataTable> metadataTables;

        @Inject
        Factory(TableCatalog catalog,
                BranchReads branches,
                DeltaLogs logs,
                ScanSummaries summaries,
                TypeMapping types,
                Set<MetadataTable> metadataTables)
        {
            this.catalog = catalog;
            this.branches = branches;
            this.logs = logs;
            this.summaries = summaries;
            this.types = types;
            this.metadataTables = Maps.uniqueIndex(metadataTables, MetadataTable::suffix);
        }

        public ScanPlanner create(QueryTables tables)
        {
            return new ScanPlanner(this, tables);
        }
    }
}
