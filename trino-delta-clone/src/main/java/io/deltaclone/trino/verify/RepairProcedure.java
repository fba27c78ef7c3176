package io.deltaclone.trino.verify;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.operation.verify.Level;
import io.deltaclone.operation.verify.Repairer;
import io.deltaclone.operation.verify.Repairs;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.execute.Executions;
import io.deltaclone.trino.execute.JobProcedure;
import io.deltaclone.trino.execute.TableJobs;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;

import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_REPAIRABLE;
import static io.trino.spi.session.PropertyMetadata.stringProperty;

/**
 * {@code ALTER TABLE t EXECUTE repair}.
 */
final class RepairProcedure
        extends JobProcedure
{
    private static final String LEVEL = "level";

    static final TableProcedureMetadata METADATA = new TableProcedureMetadata(
            "REPAIR",
            TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
            List.of(stringProperty(LEVEL, "How much of each file to check: size, footer or content", "size", false)));

    private final TableJobs jobs;
    private final LinkedCatalogs linked;
    private final Repairer repairer;

    @Inject
    RepairProcedure(Executions executions, TableJobs jobs, LinkedCatalogs linked, Repairer repairer)
    {
        super(executions);
        this.jobs = jobs;
        this.linked = linked;
        this.repairer = repairer;
    }

    @Override
    protected Statement prepare(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            OpenDeltaTable table,
            Map<String, Object> properties)
    {
        linked.bringToWorkers(session);
        Level level = Arguments.choice(LEVEL, (String) properties.get(LEVEL), Level.SIZE);
        return jobs.statement(session, accessControl, "repair", Optional.empty(), table, operation ->
                report(jobs.catalog().qualify(table.name()), repairer.repair(session, table, level, operation)));
    }

    @Override
    protected Optional<String> objectionToWhere()
    {
        return Optional.of("repair takes no WHERE clause. It changes only the files that are faulty");
    }

    private static Map<String, Long> report(TableName name, Repairs repairs)
    {
        repairs.example().ifPresent(example -> {
            throw new TrinoException(DELTA_CLONE_NOT_REPAIRABLE, ("Repaired %s files of %s. Another %s could not be put back from any "
                    + "relative, such as %s. system.verify lists them. Restore them from a backup, or run this again once every "
                    + "relative can be read").formatted(repairs.repaired().files(), name, repairs.faulty(), example));
        });
        return ImmutableMap.of(
                "checked_files_count", repairs.checked(),
                "repaired_files_count", repairs.repaired().files(),
                "repaired_bytes", repairs.repaired().bytes(),
                "unverified_files_count", repairs.unverified());
    }
}
