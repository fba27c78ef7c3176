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
            TableName name = inThisCatalog("table_name", tableName, Arguments.table("table_name", tableName, catalog.name()));
            TableName target = newName == null
                    ? name : inThisCatalog("new_name", newName, Arguments.tableBeside("new_name", newName, name));
            try {
                catalog.tables().checkNewName(target.schema());
                catalog.tables().checkNewName(target.inCatalog());
            }
            catch (TrinoException e) {
                throw new TrinoException(e::getErrorCode, "Argument new_name can't be used. " + e.getRawMessage(), e);
            }
            recovery.undrop(call, name.inCatalog(), target.inCatalog());
        });
    }

    private TableName inThisCatalog(String argument, @Nullable String text, TableName name)
    {
        if (!name.catalog().equals(catalog.name())) {
            throw Arguments.invalid(argument, text, "'sales.orders', a table of the catalog that you call");
        }
        return name;
    }
}
