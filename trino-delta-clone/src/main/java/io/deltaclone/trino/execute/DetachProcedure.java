package io.deltaclone.trino.execute;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.upkeep.Detacher;
import io.deltaclone.operation.upkeep.Detacher.Scope;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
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

    private final Calls calls;
    private final CloneCatalog catalog;
    private final Detacher detacher;
    private final Operations operations;

    @Inject
    DetachProcedure(Executions executions, Calls calls, CloneCatalog catalog, Detacher detacher, Operations operations)
    {
        super(executions);
        this.calls = calls;
        this.catalog = catalog;
        this.detacher = detacher;
        this.operations = operations;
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
        return new Statement(catalog, _ -> calls.get(session, accessControl, call -> detach(call, table, scope)));
    }

    @Override
    protected Optional<String> objectionToWhere()
    {
        return Optional.of("detach takes no WHERE clause. To copy only what the source has removed, pass scope => 'at_risk'");
    }

    private Map<String, Long> detach(Call call, OpenDeltaTable table, Scope scope)
    {
        ConnectorSession session = call.session();
        TableName name = catalog.qualify(table.name());
        String source = Lineage.of(table.snapshot()).map(Lineage::source).orElse(name.toString());
        Operation operation = operations.start(session, call.checkCancelled(), "detach", source, name);
        // A store may count whole seconds, and its clock may lag
        Instant copiedSince = session.getStart().minusSeconds(5);
        FileTotals moved = operations.complete(operation, () -> detacher.detach(session, table.table(), scope, copiedSince, operation));
        detacher.releasePins(session, table);
        return ImmutableMap.of("copied_files_count", moved.files(), "copied_bytes", moved.bytes());
    }
}
