package io.deltaclone.trino;

import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.catalog.ViewCatalog;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.branch.Branching;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.lifecycle.TableLifecycle;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.trino.branch.BranchMetadata;
import io.deltaclone.trino.common.BranchAccess;
import io.deltaclone.trino.common.QueryEndListener;
import io.deltaclone.trino.common.QueryTables;
import io.deltaclone.trino.common.TableProperties;
import io.deltaclone.trino.ddl.DefinitionMetadata;
import io.deltaclone.trino.ddl.NewTable;
import io.deltaclone.trino.ddl.Schemas;
import io.deltaclone.trino.ddl.TableAlteration;
import io.deltaclone.trino.ddl.TableCreation;
import io.deltaclone.trino.publish.DiffViews;
import io.deltaclone.trino.read.ReadMetadata;
import io.deltaclone.trino.read.ScanPlanner;
import io.deltaclone.trino.statistics.QueryStatistics;
import io.deltaclone.trino.types.TypeMapping;
import io.deltaclone.trino.write.CreateHandle;
import io.deltaclone.trino.write.InsertHandle;
import io.deltaclone.trino.write.WriteMetadata;
import io.deltaclone.trino.write.WritePlanner;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.BeginTableExecuteResult;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAnalyzeMetadata;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorOutputMetadata;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RelationCommentMetadata;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.TrinoPrincipal;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatistics;
import io.trino.spi.statistics.TableStatisticsMetadata;
import io.trino.spi.type.Type;
import org.jspecify.annotations.Nullable;

import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;

import static io.deltaclone.trino.UnreadableTable.readable;
import static io.deltaclone.trino.common.Calls.stoppingWhen;

/**
 * One transaction's view of the catalog. It only delegates; branching, altering, reading and writing come in through the interfaces.
 */
class DeltaCloneMetadata
        implements BranchMetadata,
                   DefinitionMetadata,
                   ReadMetadata,
                   WriteMetadata
{
    private final Factory parts;
    private final QueryTables tables;
    private final ScanPlanner scans;
    private final WritePlanner writes;
    private final QueryStatistics statistics;
    // A DROP, rename or branch statement is the only statement of its transaction
    private final AtomicBoolean ended = new AtomicBoolean();

    private DeltaCloneMetadata(Factory parts, QueryTables tables)
    {
        this.parts = parts;
        this.tables = tables;
        this.scans = parts.scanPlanners().create(tables);
        this.writes = parts.writePlanners().create(tables);
        this.statistics = new QueryStatistics(parts.logs(), tables);
    }

    @Override
    public ScanPlanner scans()
    {
        return scans;
    }

    @Override
    public WritePlanner writes()
    {
        return writes;
    }

    @Override
    public Branching branching()
    {
        return parts.branching();
    }

    @Override
    public Call callOn(ConnectorSession session, SchemaTableName table)
    {
        return new Call(session, parts.branchAccess().ofStatementOn(session, table), stoppingWhen(ended));
    }

    @Override
    public TableAlteration alter(ConnectorSession session, ConnectorTableHandle table)
    {
        return new TableAlteration(session, readable(table).snapshot(parts.logs(), session), parts.types());
    }

    @Override
    public void cleanupQuery(ConnectorSession session)
    {
        ended.set(true);
        tables.queryEnded(session);
        statistics.queryEnded(session);
        parts.listeners().forEach(listener -> listener.queryEnded(session));
    }

    @Override
    public boolean schemaExists(ConnectorSession session, String schema)
    {
        return parts.catalog().schemaExists(session, schema);
    }

    @Override
    public List<String> listSchemaNames(ConnectorSession session)
    {
        return parts.catalog().listSchemas(session);
    }

    @Override
    public void createSchema(ConnectorSession session, String schema, Map<String, Object> properties, TrinoPrincipal owner)
    {
        parts.schemas().create(session, schema, properties, owner);
    }

    @Override
    public Map<String, Object> getSchemaProperties(ConnectorSession session, String schema)
    {
        return parts.schemas().properties(session, schema);
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema, boolean cascade)
    {
        parts.schemas().drop(session, schema, cascade, stoppingWhen(ended));
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema)
    {
        return List.copyOf(getRelationTypes(session, schema).keySet());
    }

    @Override
    public Map<SchemaTableName, RelationType> getRelationTypes(ConnectorSession session, Optional<String> schema)
    {
        return parts.relations().types(session, schema);
    }

    @Override
    public Iterator<RelationColumnsMetadata> streamRelationColumns(ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> filter)
    {
        return parts.relations().columns(session, schema, filter);
    }

    @Override
    public Iterator<RelationCommentMetadata> streamRelationComments(ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> filter)
    {
        return parts.relations().comments(session, schema, filter);
    }

    @Override
    public Optional<CatalogSchemaTableName> redirectTable(ConnectorSession session, SchemaTableName name)
    {
        return parts.relations().redirect(session, name);
    }

    @Override
    public @Nullable ConnectorTableHandle getTableHandle(ConnectorSession session, SchemaTableName name, Optional<ConnectorTableVersion> startVersion, Optional<ConnectorTableVersion> endVersion)
    {
        try {
            return ReadMetadata.super.getTableHandle(session, name, startVersion, endVersion);
        }
        catch (TrinoException e) {
            if (startVersion.isPresent() || endVersion.isPresent() || !parts.catalog().isDeltaTable(session, name)) {
                throw e;
            }
            return new UnreadableTable(name, e);
        }
    }

    @Override
    public SchemaTableName getTableName(ConnectorSession session, ConnectorTableHandle table)
    {
        return table instanceof UnreadableTable unreadable ? unreadable.name() : readable(table).name();
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle table)
    {
        TableHandle handle = readable(table);
        TableDefinition definition = handle.definition();
        return new ConnectorTableMetadata(
                handle.name(),
                TableDescriptions.columns(parts.types(), definition),
                parts.properties().describe(handle.root(), definition),
                definition.metadata().description());
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table)
    {
        return ReadMetadata.super.getColumnHandles(session, readable(table));
    }

    @Override
    public ColumnMetadata getColumnMetadata(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        return TableDescriptions.column(parts.types(), readable(table).definition(), (Column) column);
    }

    @Override
    public Optional<Type> getSupportedType(ConnectorSession session, Map<String, Object> tableProperties, Type type)
    {
        return Optional.of(parts.types().shown(TrinoTypes.toDelta(parts.types().storable(type)))).filter(shown -> !shown.equals(type));
    }

    @Override
    public void createTable(ConnectorSession session, ConnectorTableMetadata table, SaveMode mode)
    {
        parts.creation().createEmpty(session, table, mode);
    }

    @Override
    public void truncateTable(ConnectorSession session, ConnectorTableHandle table)
    {
        WriteMetadata.super.truncateTable(session, readable(table));
        statistics.emptied(session, readable(table));
    }

    @Override
    public OptionalLong executeDelete(ConnectorSession session, ConnectorTableHandle table)
    {
        OptionalLong rows = WriteMetadata.super.executeDelete(session, table);
        if (readable(table).selection().filter().isAll()) {
            statistics.emptied(session, readable(table));
        }
        return rows;
    }

    @Override
    public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle table)
    {
        return statistics.extend(session, readable(table), ReadMetadata.super.getTableStatistics(session, table));
    }

    @Override
    public ConnectorAnalyzeMetadata getStatisticsCollectionMetadata(
            ConnectorSession session,
            ConnectorTableHandle table,
            Map<String, Object> properties)
    {
        return statistics.planAnalysis(session, readable(table), properties);
    }

    @Override
    public ConnectorTableHandle beginStatisticsCollection(ConnectorSession session, ConnectorTableHandle table)
    {
        return table;
    }

    @Override
    public void finishStatisticsCollection(ConnectorSession session, ConnectorTableHandle table, Collection<ComputedStatistics> computed)
    {
        statistics.finishAnalysis(computed);
    }

    @Override
    public TableStatisticsMetadata getStatisticsCollectionMetadataForWrite(
            ConnectorSession session,
            ConnectorTableMetadata table,
            boolean replace)
    {
        // Only a table that exists has hidden columns
        if (table.getColumns().stream().anyMatch(ColumnMetadata::isHidden)) {
            return statistics.planInsert(session, table.getTable());
        }
        return statistics.planCreation(session, table.getColumns().stream()
                .map(column -> DeltaField.of(column.getName(), TrinoTypes.toDelta(parts.types().storable(column.getType()))))
                .toList());
    }

    @Override
    public Optional<ConnectorOutputMetadata> finishCreateTable(
            ConnectorSession session,
            ConnectorOutputTableHandle handle,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> computed)
    {
        Optional<ConnectorOutputMetadata> result = WriteMetadata.super.finishCreateTable(session, handle, fragments, computed);
        NewTable table = ((CreateHandle) handle).table();
        statistics.written(session, table.location(), table.definition(), table.replacedVersion().orElse(-1), computed);
        return result;
    }

    @Override
    public Optional<ConnectorOutputMetadata> finishInsert(
            ConnectorSession session,
            ConnectorInsertTableHandle handle,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> computed)
    {
        Snapshot table = tables.get(session, ((InsertHandle) handle).name()).snapshot();
        Optional<ConnectorOutputMetadata> result = WriteMetadata.super.finishInsert(session, handle, sources, fragments, computed);
        statistics.written(session, table.root(), table.definition(), table.version(), computed);
        return result;
    }

    @Override
    public ColumnHandle getMergeRowIdColumnHandle(ConnectorSession session, ConnectorTableHandle table)
    {
        return parts.types().mergeRowId(readable(table).definition());
    }

    @Override
    public Set<ColumnHandle> getColumnHandlesForTableExecute(
            ConnectorSession session,
            ConnectorTableHandle table,
            ConnectorTableExecuteHandle handle)
    {
        Set<ColumnHandle> columns = new LinkedHashSet<>(WriteMetadata.super.getColumnHandlesForTableExecute(session, table, handle));
        parts.types().storedValuesFor(readable(table).definition(), columns.stream().map(Column.class::cast).toList())
                .ifPresent(columns::add);
        return columns;
    }

    @Override
    public BeginTableExecuteResult<ConnectorTableExecuteHandle, ConnectorTableHandle> beginTableExecute(
            ConnectorSession session,
            ConnectorTableExecuteHandle handle,
            ConnectorTableHandle source)
    {
        TableHandle table = readable(source);
        return WriteMetadata.super.beginTableExecute(session, handle, table.withSelection(table.selection().asMoving()));
    }

    @Override
    public void dropTable(ConnectorSession session, ConnectorTableHandle table)
    {
        parts.lifecycle().drop(session, entry(session, table), stoppingWhen(ended));
    }

    @Override
    public void renameTable(ConnectorSession session, ConnectorTableHandle table, SchemaTableName newName)
    {
        parts.lifecycle().rename(session, entry(session, table), newName, stoppingWhen(ended));
    }

    @Override
    public ViewCatalog views()
    {
        return parts.views();
    }

    @Override
    public Optional<ConnectorViewDefinition> getView(ConnectorSession session, SchemaTableName name)
    {
        return parts.diffs().find(session, tables, name).or(() -> DefinitionMetadata.super.getView(session, name));
    }

    @Override
    public List<SchemaTableName> listViews(ConnectorSession session, Optional<String> schema)
    {
        return parts.relations().viewNames(session, schema);
    }

    @Override
    public Map<SchemaTableName, ConnectorViewDefinition> getViews(ConnectorSession session, Optional<String> schema)
    {
        return parts.relations().views(session, schema);
    }

    private CatalogTable entry(ConnectorSession session, ConnectorTableHandle table)
    {
        SchemaTableName name = getTableName(session, table);
        return parts.catalog().findCurrentTable(session, name).orElseThrow(() -> new TableNotFoundException(name));
    }

    record Factory(
            TableCatalog catalog,
            ViewCatalog views,
            DeltaLogs logs,
            Branching branching,
            BranchAccess branchAccess,
            DiffViews diffs,
            Relations relations,
            Schemas schemas,
            TableCreation creation,
            TableLifecycle lifecycle,
            TableProperties properties,
            TypeMapping types,
            ScanPlanner.Factory scanPlanners,
            WritePlanner.Factory writePlanners,
            Set<QueryEndListener> listeners)
    {
        @Inject
        Factory {}

        DeltaCloneMetadata create(QueryTables tables)
        {
            return new DeltaCloneMetadata(this, tables);
        }
    }
}
