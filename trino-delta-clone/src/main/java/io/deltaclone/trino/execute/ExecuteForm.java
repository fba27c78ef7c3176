package io.deltaclone.trino.execute;

import com.google.common.collect.Maps;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.TableName;
import io.deltaclone.table.filter.PartitionFilter;
import io.deltaclone.trino.common.Arguments;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaRoutineName;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import org.jspecify.annotations.Nullable;

import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static java.util.Locale.ENGLISH;
import static java.util.function.Function.identity;

/**
 * A {@code CALL} procedure as {@code ALTER TABLE ... EXECUTE}. The table takes the place of its first argument, and the others stay.
 */
final class ExecuteForm
        extends JobProcedure
{
    private final CloneCatalog catalog;
    private final CatalogDirectory directory;
    private final Operations operations;
    private final Twin twin;

    /**
     * @param procedure for a WHERE clause; its name and arguments must not depend on that
     * @param metrics the rows of the result
     */
    record Twin(String name, boolean takesWhere, Function<Optional<PartitionFilter>, Procedure> procedure, List<String> metrics)
    {
        TableProcedureMetadata metadata()
        {
            return new TableProcedureMetadata(
                    name.toUpperCase(ENGLISH),
                    TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
                    arguments().<PropertyMetadata<?>>map(Twin::toProperty).toList());
        }

        private Procedure declared()
        {
            return procedure.apply(Optional.empty());
        }

        private Stream<Procedure.Argument> arguments()
        {
            return declared().getArguments().stream().skip(1);
        }

        @SuppressWarnings("NullAway") // a null default is how a property says that it has none
        private static PropertyMetadata<Object> toProperty(Procedure.Argument argument)
        {
            String name = argument.getName().toLowerCase(ENGLISH);
            return new PropertyMetadata<>(name, "As in the CALL", argument.getType(), Object.class, null, false, identity(), identity());
        }
    }

    ExecuteForm(Executions executions, CloneCatalog catalog, CatalogDirectory directory, Operations operations, Twin twin)
    {
        super(executions);
        this.catalog = catalog;
        this.directory = directory;
        this.operations = operations;
        this.twin = twin;
    }

    // File-based rules restrict CALL but allow every EXECUTE. The procedure itself asks for all other rights.
    @Override
    @SuppressWarnings("NullAway") // the engine's access control demands a null context
    public void checkAccess(ConnectorAccessControl accessControl, SchemaTableName table)
    {
        accessControl.checkCanExecuteProcedure(null, new SchemaRoutineName(twin.declared().getSchema(), twin.declared().getName()));
    }

    @Override
    protected Statement prepare(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            OpenDeltaTable table,
            Map<String, Object> properties)
    {
        TableName name = catalog.qualify(table.name());
        List<@Nullable Object> arguments = new ArrayList<>(List.of(session, accessControl, name.toString()));
        twin.arguments().forEach(argument -> arguments.add(properties.get(argument.getName().toLowerCase(ENGLISH))));
        TableName written = Optional.ofNullable((String) properties.get("target"))
                .map(target -> Arguments.tableBeside("target", target, name))
                .orElse(name);
        return new Statement(directory.targetOfAnyFormat(catalog, written.catalog()).host(), where -> {
            call(twin.procedure().apply(where), arguments);
            Map<String, Long> measured = operations.metricsOf(session.getQueryId());
            return Maps.toMap(twin.metrics(), metric -> measured.getOrDefault(metric, 0L));
        });
    }

    @Override
    protected Optional<String> objectionToWhere()
    {
        return Optional.of(("%s takes no WHERE clause. To give a clone other partitions, execute shallow_clone or deep_clone on its "
                        + "source, with mode => 'refresh' and the new clause").formatted(twin.name()))
                .filter(_ -> !twin.takesWhere());
    }

    private static void call(Procedure procedure, List<@Nullable Object> arguments)
    {
        try {
            procedure.getMethodHandle().invokeWithArguments(arguments);
        }
        catch (Throwable e) {
            throwIfUnchecked(e);
            throw new IllegalStateException(e);
        }
    }
}
