package io.deltaclone.trino.read;

import io.deltaclone.scan.TableHandle;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableProperties;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.statistics.TableStatistics;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The part of the connector's metadata that plans scans.
 */
public interface ReadMetadata
        extends ConnectorMetadata
{
    ScanPlanner scans();

    @Override
    default @Nullable ConnectorTableHandle getTableHandle(ConnectorSession session, SchemaTableName name, Optional<ConnectorTableVersion> startVersion, Optional<ConnectorTableVersion> endVersion)
    {
        return scans().findTable(session, name, startVersion, endVersion).orElse(null);
    }

    @Override
    default Optional<SystemTable> getSystemTable(ConnectorSession session, SchemaTableName name)
    {
        return scans().findMetadataTable(session, name);
    }

    @Override
    default Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table)
    {
        return scans().columns((TableHandle) table);
    }

    @Override
    default ConnectorTableProperties getTableProperties(ConnectorSession session, ConnectorTableHandle table)
    {
        return scans().properties((TableHandle) table);
    }

    @Override
    default TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle table)
    {
        return scans().statistics(session, (TableHandle) table);
    }

    @Override
    default Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(ConnectorSession session, ConnectorTableHandle table, Constraint constraint)
    {
        return scans().applyFilter(session, (TableHandle) table, constraint);
    }

    @Override
    default Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(ConnectorSession session, ConnectorTableHandle table, long limit)
    {
        return scans().applyLimit(session, (TableHandle) table, limit);
    }

    @Override
    default Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(ConnectorSession session, ConnectorTableHandle table, List<ConnectorExpression> projections, Map<String, ColumnHandle> assignments)
    {
        return FieldPruning.apply(session, scans().types(), (TableHandle) table, projections, assignments);
    }

    @Override
    default Optional<AggregationApplicationResult<ConnectorTableHandle>> applyAggregation(
            ConnectorSession session,
            ConnectorTableHandle table,
            List<AggregateFunction> aggregates,
            Map<String, ColumnHandle> assignments,
            List<List<ColumnHandle>> groupingSets)
    {
        return scans().applyCount(session, (TableHandle) table, aggregates, groupingSets);
    }

    @Override
    default void validateScan(ConnectorSession session, ConnectorTableHandle table)
    {
        scans().validate(session, (TableHandle) table);
    }
}
