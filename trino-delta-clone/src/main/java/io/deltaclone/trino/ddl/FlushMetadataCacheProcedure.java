package io.deltaclone.trino.ddl;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.trino.common.NameArguments;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.procedure.Procedure.Argument;
import org.jspecify.annotations.Nullable;

import java.util.List;

import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Forgets cached metastore entries, and all parsed log files in case one was rewritten with its old size and time.
 */
public class FlushMetadataCacheProcedure
        implements Provider<Procedure>
{
    private final TableCatalog catalog;
    private final DeltaLogs logs;

    @Inject
    FlushMetadataCacheProcedure(TableCatalog catalog, DeltaLogs logs)
    {
        this.logs = logs;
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
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            logs.forgetCached();
            if (schemaName == null && tableName == null) {
                catalog.forgetCached(session);
            }
            else {
                catalog.forgetCached(session, NameArguments.tableName(schemaName, tableName));
            }
        }
    }
}
