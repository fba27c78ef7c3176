package io.deltaclone.trino.publish;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.operation.schema.publish.SchemaPlan;
import io.deltaclone.operation.schema.publish.SchemaPlanner;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.read.FunctionScan;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;

import java.util.List;
import java.util.Map;

import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code TABLE(system.diff_schema(clone, source, merge, prune))}: the plan that {@code publish_schema} would carry out.
 */
final class DiffSchemaFunction
        extends AbstractConnectorTableFunction
        implements FunctionScan
{
    private static final String CLONE = "CLONE";
    private static final String SOURCE = "SOURCE";
    private static final String MERGE = "MERGE";
    private static final String PRUNE = "PRUNE";

    private final Calls calls;
    private final SchemaPlanner planner;

    @Inject
    @SuppressWarnings("NullAway") // an argument is made optional by a default of null
    DiffSchemaFunction(Calls calls, SchemaPlanner planner)
    {
        super("system",
                "diff_schema",
                List.of(
                        ScalarArgumentSpecification.builder().name(CLONE).type(VARCHAR).build(),
                        ScalarArgumentSpecification.builder().name(SOURCE).type(VARCHAR).defaultValue(null).build(),
                        ScalarArgumentSpecification.builder().name(MERGE).type(BOOLEAN).defaultValue(null).build(),
                        ScalarArgumentSpecification.builder().name(PRUNE).type(BOOLEAN).defaultValue(null).build()),
                ReturnTypeSpecification.GenericTable.GENERIC_TABLE);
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
                Arguments.text(arguments, CLONE).orElse(null),
                Arguments.text(arguments, SOURCE).orElse(null),
                (Boolean) Arguments.value(arguments, MERGE).orElse(null),
                (Boolean) Arguments.value(arguments, PRUNE).orElse(null));
        SchemaDiff diff = calls.get(session, accessControl, call -> {
            Call review = new Call(session, call.rights().forReview(), call.checkCancelled());
            SchemaPlan plan = ConflictRetries.get(() -> planner.plan(review, request));
            return new SchemaDiff(plan.id(), plan.changes().stream().map(SchemaDiff.Row::of).toList());
        });
        return TableFunctionAnalysis.builder()
                .returnedType(Descriptor.descriptor(
                        Lists.transform(SchemaDiff.COLUMNS, ColumnMetadata::getName),
                        Lists.transform(SchemaDiff.COLUMNS, ColumnMetadata::getType)))
                .handle(diff)
                .build();
    }

    @Override
    public boolean handles(ConnectorTableFunctionHandle function)
    {
        return function instanceof SchemaDiff;
    }

    @Override
    public ConnectorSplitSource splits(ConnectorSession session, ConnectorTableFunctionHandle function)
    {
        return new FixedSplitSource(new SchemaDiff.Split());
    }

    @Override
    public ConnectorPageSource pages(ConnectorSession session, ConnectorTableFunctionHandle function, ConnectorSplit split)
    {
        return RowStreamTable.pages(session, SchemaDiff.COLUMNS, ((SchemaDiff) function).values());
    }
}
