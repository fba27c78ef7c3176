package io.deltaclone.sandbox;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;

/**
 * Unity Catalog, as the catalog {@code unity}. It and {@code lake} take each other's clones.
 */
final class UnityCompanion
        implements Companion
{
    private static final String ACCEPT_FROM = "delta.clone.accept-from";

    @Override
    public String name()
    {
        return "unity";
    }

    @Override
    public void addCatalogs(Path catalogs, URI server)
            throws IOException
    {
        addCatalog(
                catalogs,
                "unity",
                "connector.name=delta_lake_clone",
                "hive.metastore=unity",
                "hive.metastore.unity.uri=" + server,
                "hive.metastore.unity.catalog-name=unity",
                "delta.clone.registry-location=file://${ENV:SANDBOX_DATA}/unity/registry",
                "delta.register-table-procedure.enabled=true",
                "delta.clone.fast-forward-enabled=true",
                "delta.clone.as-iceberg.shallow-enabled=true",
                ACCEPT_FROM + "=" + Cluster.CATALOG,
                "fs.local.enabled=true",
                "local.location=/");
        Companion.addUnlessSet(catalogs, ACCEPT_FROM, "unity");
    }
}
