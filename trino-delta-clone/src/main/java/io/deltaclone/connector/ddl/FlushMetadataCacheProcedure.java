package io.deltaclone.connector.ddl;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.connector.ProcedureMethods;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.procedure.Procedure.Argument;
import org.jspecify.annotations.Nullable;

import java.util.List;

import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Forgets cached metastore entries. Logs need no flush: every query looks for new commits.
 */
public class FlushMetadataCacheProcedure
        implements Provider<Procedure>
{
    private final TableCatalog catalog;

    @Inject
    FlushMetadataCacheProcedure(TableCatalog catalog)
    {
        this.catalog = catalog;
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "flush_metadata_cache",
                List.of(new Argument("SCHEMA_NAME", VARCHAR, false, null), new Argument("TABLE_NAME", VARCHAR, false, null)),
                ProcedureMethods.bind(this, "flush"),
                true);
    }

    public void flush(ConnectorSession session, @Nullable String schemaName, @Nullable String tableName)
    {
        if (schemaName == null && tableName == null) {
            catalog.forgetCached(session);
        }
        else {
            catalog.forgetCached(session, NameArguments.tableName(schemaName, tableName));
        }
    }
}
