package io.deltaclone.trino.verify;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.verify.Level;
import io.deltaclone.operation.verify.Repairer;
import io.deltaclone.operation.verify.Repairs;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.execute.Executions;
import io.deltaclone.trino.execute.JobProcedure;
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

    private final Calls calls;
    private final CloneCatalog catalog;
    private final LinkedCatalogs linked;
    private final Repairer repairer;
    private final Operations operations;

    @Inject
    RepairProcedure(
            Executions executions,
            Calls calls,
            CloneCatalog catalog,
            LinkedCatalogs linked,
            Repairer repairer,
            Operations operations)
    {
        super(executions);
        this.calls = calls;
        this.catalog = catalog;
        this.linked = linked;
        this.repairer = repairer;
        this.operations = operations;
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
        return new Statement(catalog, _ -> calls.get(session, accessControl, call -> repair(call, table, level)));
    }

    @Override
    protected Optional<String> objectionToWhere()
    {
        return Optional.of("repair takes no WHERE clause. It changes only the files that are faulty");
    }

    private Map<String, Long> repair(Call call, OpenDeltaTable table, Level level)
    {
        TableName name = catalog.qualify(table.name());
        Operation operation = operations.start(call.session(), call.checkCancelled(), "repair", name, name);
        return operations.complete(operation, () -> {
            Repairs repairs = repairer.repair(call.session(), table, level, operation);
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
        });
    }
}
