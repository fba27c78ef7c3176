package io.deltaclone.trino.execute;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.upkeep.Detacher;
import io.deltaclone.operation.upkeep.Detacher.Scope;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.trino.common.Arguments;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;

import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.session.PropertyMetadata.stringProperty;

/**
 * {@code ALTER TABLE t EXECUTE detach}.
 */
final class DetachProcedure
        extends JobProcedure
{
    private static final String SCOPE = "scope";

    static final TableProcedureMetadata METADATA = new TableProcedureMetadata(
            "DETACH",
            TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
            List.of(stringProperty(SCOPE, "Which borrowed files to copy: all or at_risk", "all", false)));

    private final TableJobs jobs;
    private final Detacher detacher;

    @Inject
    DetachProcedure(Executions executions, TableJobs jobs, Detacher detacher)
    {
        super(executions);
        this.jobs = jobs;
        this.detacher = detacher;
    }

    @Override
    protected Statement prepare(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            OpenDeltaTable table,
            Map<String, Object> properties)
    {
        Protocols.checkWritable(table.snapshot().definition().protocol(), table.snapshot().root(), "detach");
        Scope scope = Arguments.choice(SCOPE, (String) properties.get(SCOPE), Scope.ALL);
        Optional<String> source = table.lineage().map(Lineage::source);
        return jobs.statement(session, accessControl, "detach", source, table, operation -> detach(session, table, scope, operation));
    }

    @Override
    protected Optional<String> objectionToWhere()
    {
        return Optional.of("detach takes no WHERE clause. To copy only what the source has removed, pass scope => 'at_risk'");
    }

    private Map<String, Long> detach(ConnectorSession session, OpenDeltaTable table, Scope scope, Operation operation)
    {
        // A store may count whole seconds, and its clock may lag
        Instant copiedSince = session.getStart().minusSeconds(5);
        FileTotals moved = detacher.detach(session, table.table(), scope, copiedSince, operation);
        detacher.releasePins(session, table);
        return ImmutableMap.of("copied_files_count", moved.files(), "copied_bytes", moved.bytes());
    }
}
