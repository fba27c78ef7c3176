package io.deltaclone.interop;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Suppliers;
import io.trino.testing.QueryRunner;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Spark with Delta, in a process of its own. It reaches local paths, and s3:// and s3a:// on {@link Minio#shared()}.
 */
public final class Spark
        implements AutoCloseable
{
    private static final Supplier<Spark> SHARED = Suppliers.memoize(() -> new Spark(Map.of()));

    private final PythonPeer peer;

    private Spark(Map<String, String> overrides)
    {
        Map<String, String> settings = new HashMap<>();
        settings.put("spark.master", "local[2]");
        settings.put("spark.ui.enabled", "false");
        settings.put("spark.ui.showConsoleProgress", "false");
        settings.put("spark.driver.host", Loopback.HOST);
        settings.put("spark.driver.memory", "2g");
        settings.put("spark.driver.extraClassPath", Tools.jars("spark") + "/*");
        settings.put("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension");
        settings.put("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
        settings.put("spark.sql.catalogImplementation", "in-memory");
        settings.put("spark.sql.session.timeZone", "UTC");
        // The tables are tiny, so compiling code and planning shuffles cost more than they save.
        settings.put("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms1g");
        settings.put("spark.sql.codegen.wholeStage", "false");
        settings.put("spark.sql.codegen.factoryMode", "NO_CODEGEN");
        settings.put("spark.sql.adaptive.enabled", "false");
        settings.put("spark.sql.shuffle.partitions", "1");
        settings.put("spark.default.parallelism", "1");
        settings.put("spark.databricks.delta.snapshotPartitions", "1");
        settings.put("spark.sql.sources.parallelPartitionDiscovery.parallelism", "1");
        Minio.shared().hadoopProperties().forEach((key, value) -> settings.put("spark.hadoop." + key, value));
        settings.putAll(overrides);
        this.peer = new PythonPeer(
                "spark",
                List.of(new JsonMapper().valueToTree(settings).toString()),
                Map.of("JAVA_HOME", Tools.java17Home().toString(), "SPARK_LOCAL_IP", Loopback.HOST, "PYSPARK_PYTHON", Tools.program("python")));
    }

    /**
     * Returns at once; Spark starts in the background, and the first statement waits for it.
     */
    public static Spark shared()
    {
        return SHARED.get();
    }

    /**
     * A further Spark, whose tables are those of the metastore. The caller closes it.
     */
    public static Spark startOn(HiveMetastore metastore)
    {
        return new Spark(Map.of("spark.sql.catalogImplementation", "hive", "spark.hadoop.hive.metastore.uris", metastore.uri().toString()));
    }

    /**
     * A further Spark, with these settings in place of the tests'. The caller closes it.
     */
    public static Spark startWith(Map<String, String> settings)
    {
        return new Spark(settings);
    }

    /**
     * The name by which Spark SQL knows the Delta table at a location.
     */
    public static String table(Object location)
    {
        return "delta.`" + location.toString().replace("`", "``") + "`";
    }

    /**
     * Runs one statement and returns its rows in the form of {@link Rows}.
     *
     * @throws PeerException if Spark refuses it
     */
    public List<List<Object>> sql(String sql)
    {
        return peer.call(Map.of("sql", sql));
    }

    /**
     * Starts a new stream from the table, and returns the rows that it has delivered once it has caught up.
     */
    public List<List<Object>> stream(Object location, Map<String, String> options)
    {
        return peer.call(Map.of("stream", location.toString(), "options", options));
    }

    /**
     * Empties Delta's cache of logs and their snapshots.
     */
    public void forgetLogs()
    {
        peer.call(Map.of("forget", "logs"));
    }

    /**
     * A name for the Iceberg table that a metadata file describes.
     */
    public String icebergTable(Object metadataFile)
    {
        // Otherwise Iceberg would set this catalog up for a Hive metastore
        sql("SET spark.sql.catalog.default_iceberg = org.apache.iceberg.spark.SparkCatalog");
        sql("SET spark.sql.catalog.default_iceberg.type = hadoop");
        sql("SET spark.sql.catalog.default_iceberg.warehouse = file://" + Workspace.newFolder("iceberg"));
        String view = "iceberg_" + randomNameSuffix();
        sql("CREATE TEMPORARY VIEW %s USING iceberg OPTIONS (path '%s')".formatted(view, metadataFile));
        return view;
    }

    public List<List<Object>> read(Object location)
    {
        return sql("SELECT * FROM " + table(location));
    }

    /**
     * Asserts that both queries give the same rows, in any order, and returns them.
     */
    public List<List<Object>> assertAgrees(String sparkSql, QueryRunner trino, String trinoSql)
    {
        List<List<Object>> rows = sql(sparkSql);
        assertThat(Rows.of(trino, trinoSql))
                .as("Trino's %s against Spark's %s", trinoSql, sparkSql)
                .containsExactlyInAnyOrderElementsOf(rows);
        return rows;
    }

    @Override
    public void close()
    {
        peer.close();
    }
}
