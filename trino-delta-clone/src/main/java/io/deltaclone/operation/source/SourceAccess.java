package io.deltaclone.operation.source;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.operation.call.Call;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

/**
 * Sources that the catalog's own access rules can't speak for are off until an administrator switches them on.
 */
public final class SourceAccess
{
    private final CloneCatalog catalog;
    private final CatalogConfig config;

    @Inject
    SourceAccess(CloneCatalog catalog, CatalogConfig config)
    {
        this.catalog = catalog;
        this.config = config;
    }

    public StoragePath locate(Call call, String location)
    {
        if (!config.isRegisterTableProcedureEnabled()) {
            throw new TrinoException(PERMISSION_DENIED, ("A source given by location passes by the tables' access rules, so it needs "
                    + "delta.register-table-procedure.enabled=true in catalog %s. Name the table instead").formatted(catalog.name()));
        }
        Storage storage = catalog.storage(call.session());
        StoragePath path = storage.locate(location);
        storage.checkAllowed(path);
        return path;
    }

    /**
     * The tables of an attached catalog pass, since its own rules are asked.
     */
    public void checkForeignAllowed(CloneCatalog keeper, SchemaTableName name)
    {
        if (!keeper.isAttached() && !config.isRegisterTableProcedureEnabled()) {
            throw new TrinoException(PERMISSION_DENIED,
                    ("%s is not a Delta table, and a clone of it passes by the access rules of the catalog that "
                            + "serves it. That needs delta.register-table-procedure.enabled=true in catalog %s")
                            .formatted(catalog.qualify(name), catalog.name()));
        }
    }
}
