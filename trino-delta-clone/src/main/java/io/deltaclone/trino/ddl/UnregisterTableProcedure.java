package io.deltaclone.trino.ddl;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.operation.lifecycle.TableLifecycle;
import io.deltaclone.trino.common.NameArguments;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.procedure.Procedure.Argument;
import org.jspecify.annotations.Nullable;

import java.util.List;

import static io.trino.spi.StandardErrorCode.UNSUPPORTED_TABLE_TYPE;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Takes a table's name away and leaves its files. It needs neither the log nor the storage, so it works on any broken table.
 */
public class UnregisterTableProcedure
        implements Provider<Procedure>
{
    private final TableCatalog catalog;
    private final TableLifecycle lifecycle;

    @Inject
    UnregisterTableProcedure(TableCatalog catalog, TableLifecycle lifecycle)
    {
        this.catalog = catalog;
        this.lifecycle = lifecycle;
    }

    @Override
    public Procedure get()
    {
        return new Procedure("system", "unregister_table", List.of(new Argument("SCHEMA_NAME", VARCHAR), new Argument("TABLE_NAME", VARCHAR)), ProcedureMethods.bind(this, "unregister"));
    }

    public void unregister(ConnectorSession session, ConnectorAccessControl accessControl, @Nullable String schemaName, @Nullable String tableName)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            SchemaTableName name = NameArguments.tableName(schemaName, tableName);
            accessControl.checkCanDropTable(null, name);
            if (!catalog.schemaExists(session, name.getSchemaName())) {
                throw new SchemaNotFoundException(name.getSchemaName());
            }
            if (!catalog.exists(session, name)) {
                throw new TableNotFoundException(name);
            }
            if (!catalog.isDeltaTable(session, name)) {
                throw new TrinoException(UNSUPPORTED_TABLE_TYPE, ("%s is not a Delta Lake table. Use a catalog for its format; a view has "
                        + "no files, and DROP VIEW takes it").formatted(name));
            }
            lifecycle.unregister(session, name);
        }
    }
}
