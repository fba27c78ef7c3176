package io.deltaclone.trino.write;

import com.google.common.collect.ImmutableSet;
import io.airlift.slice.Slice;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.trino.common.TableProperties;
import io.trino.spi.connector.BeginTableExecuteResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorOutputMetadata;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.RowChangeParadigm;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.WriterScalingOptions;
import io.trino.spi.statistics.ComputedStatistics;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The part of the SPI that writes rows.
 */
public interface WriteMetadata
        extends ConnectorMetadata
{
    WritePlanner writes();

    @Override
    default Optional<ConnectorTableLayout> getNewTableLayout(ConnectorSession session, ConnectorTableMetadata metadata)
    {
        return Layouts.preferring(TableProperties.partitionedBy(metadata.getProperties()));
    }

    @Override
    default WriterScalingOptions getNewTableWriterScalingOptions(ConnectorSession session, SchemaTableName name, Map<String, Object> properties)
    {
        return WriterScalingOptions.ENABLED;
    }

    @Override
    default ConnectorOutputTableHandle beginCreateTable(ConnectorSession session, ConnectorTableMetadata metadata, Optional<ConnectorTableLayout> layout, RetryMode retryMode, boolean replace)
    {
        return writes().beginCreate(session, metadata, replace);
    }

    @Override
    default Optional<ConnectorOutputMetadata> finishCreateTable(ConnectorSession session, ConnectorOutputTableHandle handle, Collection<Slice> fragments, Collection<ComputedStatistics> statistics)
    {
        writes().finishCreate(session, (CreateHandle) handle, fragments);
        return Optional.empty();
    }

    @Override
    default Optional<ConnectorTableLayout> getInsertLayout(ConnectorSession session, ConnectorTableHandle table)
    {
        return writes().insertLayout((TableHandle) table);
    }

    @Override
    default WriterScalingOptions getInsertWriterScalingOptions(ConnectorSession session, ConnectorTableHandle table)
    {
        return WriterScalingOptions.ENABLED;
    }

    @Override
    default boolean supportsMissingColumnsOnInsert()
    {
        return writes().sinkFillsOmittedColumns();
    }

    @Override
    default ConnectorInsertTableHandle beginInsert(ConnectorSession session, ConnectorTableHandle table, List<ColumnHandle> columns, RetryMode retryMode)
    {
        return writes().beginInsert(session, (TableHandle) table, columns);
    }

    @Override
    default Optional<ConnectorOutputMetadata> finishInsert(
            ConnectorSession session,
            ConnectorInsertTableHandle handle,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> statistics)
    {
        writes().finishInsert(session, (InsertHandle) handle, sources, fragments);
        return Optional.empty();
    }

    @Override
    default RowChangeParadigm getRowChangeParadigm(ConnectorSession session, ConnectorTableHandle table)
    {
        return RowChangeParadigm.DELETE_ROW_AND_INSERT_ROW;
    }

    @Override
    default Optional<ConnectorPartitioningHandle> getUpdateLayout(ConnectorSession session, ConnectorTableHandle table)
    {
        return Optional.of(WriterPartitioning.BY_FILE.handle());
    }

    @Override
    default ConnectorMergeTableHandle beginMerge(ConnectorSession session, ConnectorTableHandle table, Map<Integer, Collection<ColumnHandle>> updateCaseColumns, RetryMode retryMode)
    {
        return writes().beginMerge(session, (TableHandle) table, updateCaseColumns.values());
    }

    @Override
    default void finishMerge(ConnectorSession session, ConnectorMergeTableHandle handle, List<ConnectorTableHandle> sources, Collection<Slice> fragments, Collection<ComputedStatistics> statistics)
    {
        writes().finishMerge(session, (MergeHandle) handle, sources, fragments);
    }

    @Override
    default Optional<ConnectorTableHandle> applyDelete(ConnectorSession session, ConnectorTableHandle table)
    {
        return Optional.of(table).filter(_ -> ((TableHandle) table).selectsWholeFiles());
    }

    @Override
    default OptionalLong executeDelete(ConnectorSession session, ConnectorTableHandle table)
    {
        return writes().removeFiles(session, "DELETE", (TableHandle) table);
    }

    @Override
    default void truncateTable(ConnectorSession session, ConnectorTableHandle table)
    {
        writes().removeFiles(session, "TRUNCATE", (TableHandle) table);
    }

    @Override
    default Optional<ConnectorTableExecuteHandle> getTableHandleForExecute(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            ConnectorTableHandle table,
            String procedure,
            Map<String, Object> properties,
            RetryMode retryMode)
    {
        return Optional.of(writes().planExecute(session, accessControl, (TableHandle) table, procedure, properties));
    }

    @Override
    default Set<ColumnHandle> getColumnHandlesForTableExecute(ConnectorSession session, ConnectorTableHandle table, ConnectorTableExecuteHandle handle)
    {
        ExecuteHandle execute = (ExecuteHandle) handle;
        return ImmutableSet.copyOf(writes().procedure(execute).columns(execute));
    }

    @Override
    default Optional<ConnectorTableLayout> getLayoutForTableExecute(ConnectorSession session, ConnectorTableExecuteHandle handle)
    {
        ExecuteHandle execute = (ExecuteHandle) handle;
        return writes().procedure(execute).layout(execute);
    }

    @Override
    default BeginTableExecuteResult<ConnectorTableExecuteHandle, ConnectorTableHandle> beginTableExecute(ConnectorSession session, ConnectorTableExecuteHandle handle, ConnectorTableHandle source)
    {
        return new BeginTableExecuteResult<>(handle, writes().beginExecute(session, (ExecuteHandle) handle, (TableHandle) source));
    }

    @Override
    default Map<String, Long> finishTableExecute(ConnectorSession session, ConnectorTableExecuteHandle handle, Collection<Slice> fragments, List<Object> scannedFiles)
    {
        return writes().finishExecute(session, (ExecuteHandle) handle, fragments, scannedFiles);
    }
}
