package io.deltaclone.trino.ddl;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.operation.lifecycle.TableLifecycle;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.trino.common.NameArguments;
import io.deltaclone.trino.common.ProcedureMethods;
import io.deltaclone.trino.common.TableProperties;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.procedure.Procedure.Argument;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_DELTA_TABLE;
import static io.trino.spi.StandardErrorCode.ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Gives a name to a Delta table that exists in storage. It is entered as an external table.
 */
public class RegisterTableProcedure
        implements Provider<Procedure>
{
    private final TableCatalog catalog;
    private final TableLifecycle lifecycle;
    private final StorageFactory storages;
    private final boolean enabled;

    @Inject
    RegisterTableProcedure(TableCatalog catalog, TableLifecycle lifecycle, StorageFactory storages, CatalogConfig config)
    {
        this.catalog = catalog;
        this.lifecycle = lifecycle;
        this.storages = storages;
        this.enabled = config.isRegisterTableProcedureEnabled();
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "register_table",
                List.of(new Argument("SCHEMA_NAME", VARCHAR), new Argument("TABLE_NAME", VARCHAR), new Argument("TABLE_LOCATION", VARCHAR)),
                ProcedureMethods.bind(this, "register"));
    }

    public void register(ConnectorSession session, ConnectorAccessControl accessControl, @Nullable String schemaName, @Nullable String tableName, @Nullable String tableLocation)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            if (!enabled) {
                throw new TrinoException(PERMISSION_DENIED, "register_table procedure is disabled. Set delta.register-table-procedure.enabled=true in the catalog's properties");
            }
            SchemaTableName name = NameArguments.tableName(schemaName, tableName);
            String location = NameArguments.required("table_location", tableLocation).strip();
            accessControl.checkCanCreateTable(null, name, Map.of(TableProperties.LOCATION, location));
            register(session, name, location);
        }
    }

    private void register(ConnectorSession session, SchemaTableName name, String location)
    {
        catalog.checkNewName(name);
        if (!catalog.schemaExists(session, name.getSchemaName())) {
            throw new SchemaNotFoundException(name.getSchemaName());
        }
        if (catalog.exists(session, name)) {
            throw new TrinoException(ALREADY_EXISTS, "Table already exists: '%s'".formatted(name));
        }
        CatalogTable table = new CatalogTable(name, storages.create(session.getIdentity()).locate(location), false);
        if (catalog.log(session, table).findLatest().isEmpty()) {
            throw new TrinoException(DELTA_CLONE_NOT_A_DELTA_TABLE, "There is no Delta table at %s. Give the folder that holds _delta_log".formatted(table.location()));
        }
        lifecycle.register(session, table);
    }
}
