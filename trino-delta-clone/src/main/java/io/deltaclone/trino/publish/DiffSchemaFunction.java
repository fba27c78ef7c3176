package io.deltaclone.trino.publish;

import com.google.inject.Inject;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.schema.publish.SchemaPlan;
import io.deltaclone.operation.schema.publish.SchemaPlanner;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.read.FunctionScan;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.TableFunctionAnalysis;

import java.util.Map;

import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code TABLE(system.diff_schema(clone, source, merge, prune))}: the plan that {@code publish_schema} would carry out.
 */
final class DiffSchemaFunction
        extends FunctionScan<SchemaDiff>
{
    private final Calls calls;
    private final SchemaPlanner planner;

    @Inject
    DiffSchemaFunction(Calls calls, SchemaPlanner planner)
    {
        super("diff_schema",
                SchemaDiff.class,
                required("clone"),
                optional("source", VARCHAR),
                optional("merge", BOOLEAN),
                optional("prune", BOOLEAN));
        this.calls = calls;
        this.planner = planner;
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl accessControl)
    {
        SchemaPlanner.Request request = PublishSchemaProcedure.request(
                planner.catalog(),
                text(arguments, "clone"),
                text(arguments, "source"),
                value(arguments, "merge", Boolean.class).orElse(false),
                value(arguments, "prune", Boolean.class).orElse(false));
        SchemaDiff diff = calls.get(session, accessControl, call -> {
            Call review = new Call(session, call.rights().forReview(), call.checkCancelled());
            SchemaPlan plan = ConflictRetries.get(() -> planner.plan(review, request));
            return new SchemaDiff(plan.id(), plan.changes().stream().map(SchemaDiff.Row::of).toList());
        });
        return analysis(SchemaDiff.COLUMNS, diff);
    }

    @Override
    protected ConnectorSplitSource splits(ConnectorSession session, SchemaDiff diff)
    {
        return new FixedSplitSource(new SchemaDiff.Split());
    }

    @Override
    protected ConnectorPageSource pages(ConnectorSession session, SchemaDiff diff, ConnectorSplit split)
    {
        return RowStreamTable.pages(session, SchemaDiff.COLUMNS, diff.values());
    }
}
