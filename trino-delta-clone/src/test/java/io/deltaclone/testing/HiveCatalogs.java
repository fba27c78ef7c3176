package io.deltaclone.testing;

import io.trino.plugin.hive.HivePlugin;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Trino's own Hive connector, on the metastore of the shared cluster's {@code lake}.
 */
public final class HiveCatalogs
{
    private static final Set<String> CREATED = new HashSet<>();

    private HiveCatalogs() {}

    /**
     * The catalog {@code hive}, which stores timestamps as they are.
     */
    public static String hive()
    {
        return catalog("hive", Lake.CATALOG, "UTC");
    }

    /**
     * Like {@code hive}, on another catalog's metastore.
     */
    public static String beside(String catalog)
    {
        return catalog(catalog + "_hive", catalog, "UTC");
    }

    /**
     * A catalog that takes timestamps to be Tokyo's, and stores them in UTC.
     */
    public static String hiveInTokyo()
    {
        return catalog("hive_tokyo", Lake.CATALOG, "Asia/Tokyo");
    }

    private static synchronized String catalog(String name, String metastoreOf, String zone)
    {
        Lake lake = Lake.shared();
        if (CREATED.isEmpty()) {
            lake.runner().installPlugin(new HivePlugin());
        }
        if (CREATED.add(name)) {
            lake.runner().createCatalog(name, "hive", Map.of(
                    "hive.metastore", "file",
                    "hive.metastore.catalog.dir", "local://" + lake.folder().resolve(metastoreOf),
                    "fs.local.enabled", "true",
                    "local.location", "/",
                    "hive.storage-format", "PARQUET",
                    "hive.parquet.time-zone", zone,
                    "hive.timestamp-precision", "MICROSECONDS",
                    "hive.allow-register-partition-procedure", "true",
                    "hive.non-managed-table-writes-enabled", "true"));
        }
        return name;
    }
}
