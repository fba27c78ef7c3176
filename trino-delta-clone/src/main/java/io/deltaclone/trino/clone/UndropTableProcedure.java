package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.operation.lifecycle.Recovery;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.Parameters;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;

import static io.trino.spi.type.VarcharType.VARCHAR;

public final class UndropTableProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final CloneCatalog catalog;
    private final Recovery recovery;

    @Inject
    UndropTableProcedure(Calls calls, CloneCatalog catalog, Recovery recovery)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.recovery = recovery;
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "undrop_table",
                List.of(Parameters.required("table_name"), Parameters.optional("new_name", VARCHAR)),
                ProcedureMethods.bind(this, "call"));
    }

    public void call(ConnectorSession session, ConnectorAccessControl accessControl, @Nullable String tableName, @Nullable String newName)
    {
        calls.run(session, accessControl, call -> {
            TableName name = Arguments.table("table_name", tableName, catalog.name());
            CloneCatalog keeper = catalog.keeperOf(name);
            inCatalog(keeper, "table_name", tableName, name);
            TableName target = newName == null
                    ? name : inCatalog(keeper, "new_name", newName, Arguments.tableBeside("new_name", newName, name));
            try {
                keeper.tables().checkNewName(target.schema());
                keeper.tables().checkNewName(target.inCatalog());
            }
            catch (TrinoException e) {
                throw new TrinoException(e::getErrorCode, "Argument new_name can't be used. " + e.getRawMessage(), e);
            }
            recovery.in(keeper).undrop(call.in(keeper), name.inCatalog(), target.inCatalog());
        });
    }

    private static TableName inCatalog(CloneCatalog catalog, String argument, @Nullable String text, TableName name)
    {
        if (!name.catalog().equals(catalog.name())) {
            throw Arguments.invalid(argument, text, catalog.isAttached()
                    ? "'sales.orders' in the catalog that the table was dropped from"
                    : "'sales.orders', a table of the catalog that you call");
        }
        return name;
    }
}
