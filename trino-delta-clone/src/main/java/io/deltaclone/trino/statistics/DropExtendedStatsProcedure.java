package io.deltaclone.trino.statistics;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.format.delta.statistics.StatisticsFile;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.NameArguments;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.procedure.Procedure.Argument;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Optional;

import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code CALL system.drop_extended_stats(schema_name, table_name)}. Like ANALYZE, it needs the right to insert.
 */
public class DropExtendedStatsProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final TableCatalog catalog;

    @Inject
    DropExtendedStatsProcedure(Calls calls, CloneCatalog catalog)
    {
        this.calls = calls;
        this.catalog = catalog.tables();
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "drop_extended_stats",
                List.of(new Argument("SCHEMA_NAME", VARCHAR), new Argument("TABLE_NAME", VARCHAR)),
                ProcedureMethods.bind(this, "drop"));
    }

    @SuppressWarnings("NullAway") // the engine's access control demands a null context
    public void drop(ConnectorSession session, ConnectorAccessControl accessControl, @Nullable String schema, @Nullable String tableName)
    {
        calls.run(session, accessControl, call -> {
            SchemaTableName name = NameArguments.tableName(schema, tableName);
            call.rights().accessControl().checkCanInsertIntoTable(null, name, Optional.empty());
            CatalogTable table = catalog.findTable(session, name).orElseThrow(() -> new TableNotFoundException(name));
            new StatisticsFile(catalog.log(session, table)).delete();
        });
    }
}
