package io.deltaclone.trino.replica;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.operation.replica.SchemaRegistrar;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.ProcedureMethods;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.procedure.Procedure;
import org.jspecify.annotations.Nullable;

import java.util.List;

import static io.deltaclone.trino.common.Parameters.required;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

public final class RegisterSchemaProcedure
        implements Provider<Procedure>
{
    private final Calls calls;
    private final CloneCatalog catalog;
    private final SchemaRegistrar registrar;
    private final boolean enabled;

    @Inject
    RegisterSchemaProcedure(Calls calls, CloneCatalog catalog, SchemaRegistrar registrar, CatalogConfig config)
    {
        this.calls = calls;
        this.catalog = catalog;
        this.registrar = registrar;
        this.enabled = config.isRegisterTableProcedureEnabled();
    }

    @Override
    public Procedure get()
    {
        return new Procedure(
                "system",
                "register_schema",
                List.of(required("schema_name"), required("location")),
                ProcedureMethods.bind(this, "call"));
    }

    public void call(ConnectorSession session, ConnectorAccessControl accessControl, @Nullable String schemaName, @Nullable String location)
    {
        calls.run(session, accessControl, call -> {
            if (!enabled) {
                throw new TrinoException(PERMISSION_DENIED, "register_schema procedure is disabled. "
                        + "Set delta.register-table-procedure.enabled=true in the catalog's properties");
            }
            String schema = Arguments.ownSchema("schema_name", schemaName, catalog.name());
            StoragePath folder = Arguments.location(location, catalog.storage(session))
                    .orElseThrow(() -> Arguments.invalid("location", null, "'s3://bucket/folder'"));
            registrar.register(call, schema, folder);
        });
    }
}
