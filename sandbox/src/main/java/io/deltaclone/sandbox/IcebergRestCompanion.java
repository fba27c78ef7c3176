package io.deltaclone.sandbox;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;

/**
 * Iceberg's reference REST server, with Trino's Iceberg connector on it as the catalog {@code rest}. {@code lake} knows it by that name.
 */
final class IcebergRestCompanion
        implements Companion
{
    @Override
    public String name()
    {
        return "iceberg-rest";
    }

    @Override
    public void addCatalogs(Path catalogs, URI server)
            throws IOException
    {
        addCatalog(
                catalogs,
                "rest",
                "connector.name=iceberg",
                "iceberg.catalog.type=rest",
                "iceberg.rest-catalog.uri=" + server,
                "iceberg.register-table-procedure.enabled=true",
                "fs.local.enabled=true",
                "local.location=/");
        Companion.addUnlessSet(catalogs, "delta.clone.iceberg-catalogs", "rest=etc/catalog/rest.properties");
    }
}
