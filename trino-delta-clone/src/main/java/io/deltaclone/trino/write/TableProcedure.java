package io.deltaclone.trino.write;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.write.common.Fragments;
import io.deltaclone.write.common.WriteId;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.SchemaTableName;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An {@code ALTER TABLE ... EXECUTE} procedure that scans the table into sinks on the workers and then commits. Bind one with
 * {@link WriteModule#bindTableProcedure}. If it fails, the files that {@link WriteId} marks as its own are deleted.
 */
public interface TableProcedure
{
    /**
     * File-based rules let anyone who may read a table run its procedures, but these commit to it.
     */
    @SuppressWarnings("NullAway") // the engine's access control demands a null context
    default void checkAccess(ConnectorAccessControl accessControl, SchemaTableName table)
    {
        accessControl.checkCanInsertIntoTable(null, table, Optional.empty());
        accessControl.checkCanDeleteFromTable(null, table, Optional.empty());
    }

    /**
     * False if the sinks leave no files that a failure would have to delete.
     */
    default boolean writesRows()
    {
        return true;
    }

    /**
     * Checks the statement; EXPLAIN calls this and {@link #scan} too.
     *
     * @return the handle's arguments
     */
    Map<String, String> plan(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            OpenDeltaTable table,
            Map<String, Object> properties);

    /**
     * The columns that the sinks get, in the order of {@link Column#all}.
     */
    List<Column> columns(ExecuteHandle handle);

    default Optional<ConnectorTableLayout> layout(ExecuteHandle handle)
    {
        return Optional.empty();
    }

    /**
     * @param selected the table, narrowed by the WHERE clause to whole files
     * @return what to scan
     */
    TableHandle scan(ConnectorSession session, ExecuteHandle handle, OpenDeltaTable table, TableHandle selected);

    ConnectorPageSink createSink(ConnectorSession session, ExecuteHandle handle);

    /**
     * The commit must be its last step that can fail, since a failure deletes the written files.
     *
     * @param scannedFiles the files that passed the scan's {@linkplain TableHandle#withFileFilter file filter}, without statistics
     * @return the rows of the statement's result
     */
    Map<String, Long> finish(
            ConnectorSession session,
            ExecuteHandle handle,
            OpenDeltaTable table,
            Fragments fragments,
            ActionSpool scannedFiles);

    /**
     * Runs after {@link #finish}, whose commit stands, so a failure here deletes no file.
     *
     * @return more rows of the result
     */
    default Map<String, Long> followUp(ConnectorSession session, ExecuteHandle handle, OpenDeltaTable table)
    {
        return Map.of();
    }
}
