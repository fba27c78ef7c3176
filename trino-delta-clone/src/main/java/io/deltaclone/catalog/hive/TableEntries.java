package io.deltaclone.catalog.hive;

import io.deltaclone.catalog.CatalogTable;
import io.trino.metastore.Column;
import io.trino.metastore.HiveType;
import io.trino.metastore.StorageFormat;
import io.trino.metastore.Table;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.plugin.hive.TableType.EXTERNAL_TABLE;
import static io.trino.plugin.hive.TableType.MANAGED_TABLE;
import static io.trino.plugin.hive.util.HiveUtil.isHudiTable;
import static io.trino.plugin.hive.util.HiveUtil.isIcebergTable;

/**
 * The form that Spark and Trino's own connector give a Delta table in a metastore: a location, and placeholders for the rest.
 */
final class TableEntries
{
    static final String QUERY_ID = "trino_query_id";

    private static final String PROVIDER = "spark.sql.sources.provider";
    private static final String PATH = "path";
    // Spark's Hive catalog puts this in the location field of an entry whose true location is its path
    private static final String SPARK_PLACEHOLDER = "__PLACEHOLDER__";
    private static final StorageFormat FORMAT = StorageFormat.create(
            "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
            "org.apache.hadoop.mapred.SequenceFileInputFormat",
            "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat");

    private TableEntries() {}

    static Table newEntry(CatalogTable table, Optional<String> owner, String queryId)
    {
        String location = table.location().toString();
        Table.Builder entry = Table.builder()
                .setDatabaseName(table.name().getSchemaName())
                .setTableName(table.name().getTableName())
                .setOwner(owner)
                .setTableType((table.managed() ? MANAGED_TABLE : EXTERNAL_TABLE).name())
                .setDataColumns(List.of(new Column("col", HiveType.valueOf("array<string>"), Optional.empty(), Map.of())))
                .setParameter(PROVIDER, "DELTA")
                .setParameter("location", location)
                .setParameter(QUERY_ID, queryId)
                // Without all three, Hive lists the whole folder to work them out, with a request for each partition
                .setParameter("numFiles", "-1")
                .setParameter("totalSize", "-1")
                .setParameter("numFilesErasureCoded", "-1")
                .withStorage(storage -> storage.setStorageFormat(FORMAT).setLocation(location).setSerdeParameters(Map.of(PATH, location)));
        if (!table.managed()) {
            entry.setParameter("EXTERNAL", "TRUE");
        }
        return entry.build();
    }

    static boolean isView(Table entry)
    {
        return entry.getTableType().endsWith("_VIEW");
    }

    static boolean isDelta(Table entry)
    {
        return !isView(entry) && "delta".equalsIgnoreCase(entry.getParameters().getOrDefault(PROVIDER, entry.getParameters().get("table_type")));
    }

    static boolean isOtherFormat(Table entry)
    {
        return !isView(entry) && !isDelta(entry);
    }

    static String formatName(Table entry)
    {
        if (isIcebergTable(entry)) {
            return "Iceberg";
        }
        return isHudiTable(entry) ? "Hudi" : entry.getParameters().getOrDefault(PROVIDER, "Hive");
    }

    static boolean isManaged(Table entry)
    {
        // Hive 3 and later may store a managed table that is not ACID as an external one with these marks
        return (entry.getTableType().equals(MANAGED_TABLE.name()) && !isSet(entry, "EXTERNAL"))
                || (isSet(entry, "TRANSLATED_TO_EXTERNAL") && isSet(entry, "external.table.purge"));
    }

    static Optional<String> location(Table entry)
    {
        return Optional.ofNullable(entry.getStorage().getSerdeParameters().get(PATH))
                .or(() -> entry.getStorage().getOptionalLocation())
                .filter(location -> !location.isEmpty() && !location.endsWith(SPARK_PLACEHOLDER));
    }

    private static boolean isSet(Table entry, String parameter)
    {
        return Boolean.parseBoolean(entry.getParameters().get(parameter));
    }

    /**
     * Whether a Hive metastore leaves the folder alone when it renames the entry.
     */
    static boolean staysInPlace(Table entry)
    {
        return isView(entry) || (entry.getTableType().equals(EXTERNAL_TABLE.name()) && !isSet(entry, "TRANSLATED_TO_EXTERNAL"));
    }
}
