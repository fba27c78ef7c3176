package io.deltaclone.trino;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.catalog.ViewCatalog;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.operation.branch.Branching;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.lifecycle.TableLifecycle;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.TrinoTypes;
import io.deltaclone.trino.branch.BranchMetadata;
import io.deltaclone.trino.common.BranchAccess;
import io.deltaclone.trino.common.QueryEndListener;
import io.deltaclone.trino.common.QueryTables;
import io.deltaclone.trino.common.TableProperties;
import io.deltaclone.trino.ddl.DefinitionMetadata;
import io.deltaclone.trino.ddl.Schemas;
import io.deltaclone.trino.ddl.TableAlteration;
import io.deltaclone.trino.ddl.TableCreation;
import io.deltaclone.trino.publish.DiffViews;
import io.deltaclone.trino.read.ReadMetadata;
import io.deltaclone.trino.read.ScanPlanner;
import io.deltaclone.trino.write.WriteMetadata;
import io.deltaclone.trino.write.WritePlanner;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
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
import io.trino.spi.type.Type;
import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    // A DROP, rename or branch statement is the only statement of its transaction
    private final AtomicBoolean ended = new AtomicBoolean();

    private DeltaCloneMetadata(Factory parts, QueryTables tables)
    {
        this.parts = parts;
        this.tables = tables;
        this.scans = parts.scanPlanners().create(tables);
        this.writes = parts.writePlanners().create(tables);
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
        return new TableAlteration(session, readable(table).snapshot(parts.logs(), session));
    }

    @Override
    public void cleanupQuery(ConnectorSession session)
    {
        ended.set(true);
        tables.queryEnded(session);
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
        return new ConnectorTableMetadata(handle.name(), TableDescriptions.columns(definition), parts.properties().describe(handle.root(), definition), definition.metadata().description());
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table)
    {
        return ReadMetadata.super.getColumnHandles(session, readable(table));
    }

    @Override
    public ColumnMetadata getColumnMetadata(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column)
    {
        return TableDescriptions.column(readable(table).definition(), (Column) column);
    }

    @Override
    public Optional<Type> getSupportedType(ConnectorSession session, Map<String, Object> tableProperties, Type type)
    {
        return Optional.of(TrinoTypes.toTrino(TrinoTypes.toDelta(type))).filter(stored -> !stored.equals(type));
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
