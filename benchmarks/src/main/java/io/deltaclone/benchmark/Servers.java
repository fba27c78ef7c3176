package io.deltaclone.benchmark;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.deltaclone.interop.Minio;
import io.deltaclone.interop.RealServer;
import io.deltaclone.interop.Spark;
import io.deltaclone.interop.Workspace;

import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

/**
 * Starts each server when it is first asked for.
 */
final class Servers
{
    enum Kind
    {
        CLONER,
        SPARK,
        MINIO,
        OURS,
        STOCK,
        DISTANT,
    }

    private static final String QUERY_HEAP = "8g";

    // Undoes what the tests set for tiny tables.
    private static final Map<String, String> SPARK_SETTINGS = Map.of(
            "spark.master", "local[*]",
            "spark.driver.memory", "12g",
            "spark.driver.maxResultSize", "0",
            "spark.driver.extraJavaOptions", "",
            "spark.sql.codegen.wholeStage", "true",
            "spark.sql.codegen.factoryMode", "FALLBACK",
            "spark.sql.adaptive.enabled", "true",
            "spark.sql.shuffle.partitions", cores(),
            "spark.default.parallelism", cores(),
            "spark.databricks.delta.snapshotPartitions", cores());

    private final Folders folders;
    private final Map<Kind, AutoCloseable> running = new ConcurrentHashMap<>();
    private volatile boolean closed;

    Servers(Folders folders)
    {
        this.folders = folders;
    }

    /**
     * Starts MinIO on a copy of the folder. This comes before {@link #cloner()}, whose catalog needs the address.
     */
    void useBuckets(Path original)
    {
        Path buckets = folders.fresh("buckets");
        Programs.copyAndSync(original, buckets);
        running.put(Kind.MINIO, new Minio(buckets));
    }

    Minio minio()
    {
        return (Minio) requireNonNull(running.get(Kind.MINIO), "MinIO is not running");
    }

    /**
     * The connector in a 1 GB heap.
     */
    Trino cloner()
            throws Exception
    {
        return (Trino) start(Kind.CLONER, () -> startOurs("1g", running.containsKey(Kind.MINIO) ? minio().catalogProperties() : Map.of()));
    }

    /**
     * The connector in the same heap as {@link #stock()}. Both reach {@link Minio#shared()}.
     */
    Trino ours()
            throws Exception
    {
        return (Trino) start(Kind.OURS, () -> startOurs(QUERY_HEAP, Minio.shared().catalogProperties()));
    }

    Trino stock()
            throws Exception
    {
        return (Trino) start(Kind.STOCK, () -> StockTrino.start(folders.fresh("stock"), QUERY_HEAP));
    }

    Spark spark()
            throws Exception
    {
        return (Spark) start(Kind.SPARK, () -> startSpark(Map.of()));
    }

    /**
     * The caller closes it.
     */
    static Spark startSpark(Map<String, String> furtherSettings)
    {
        Spark spark = Spark.startWith(ImmutableMap.<String, String>builder().putAll(SPARK_SETTINGS).putAll(furtherSettings).buildOrThrow());
        spark.sql("SELECT 1");
        return spark;
    }

    DistantLake distant()
            throws Exception
    {
        return (DistantLake) start(Kind.DISTANT, () -> new DistantLake(Files.createDirectory(folders.fresh("distant"))));
    }

    void keepOnly(Set<Kind> needed)
    {
        Sets.difference(Set.copyOf(running.keySet()), needed).forEach(this::stop);
    }

    /**
     * For good: while an interrupted run shuts down, its main thread goes on to the next row.
     */
    void close()
    {
        closed = true;
        keepOnly(Set.of());
    }

    /**
     * After a failure, so that the next row starts anew what has died.
     */
    void forgetDead()
    {
        running.forEach((kind, server) -> {
            try {
                if (server instanceof Trino trino) {
                    trino.sql("SELECT 1");
                }
                else if (server instanceof Spark spark) {
                    spark.sql("SELECT 1");
                }
                else if (server instanceof DistantLake lake) {
                    lake.checkAlive();
                }
            }
            catch (SQLException | RuntimeException _) {
                stop(kind);
            }
        });
    }

    static void writeCatalog(Path file, Map<String, String> settings)
            throws IOException
    {
        Properties properties = new Properties();
        if (Files.exists(file)) {
            properties.load(new StringReader(Files.readString(file)));
        }
        properties.putAll(settings);
        try (OutputStream out = Files.newOutputStream(file)) {
            properties.store(out, null);
        }
    }

    private AutoCloseable start(Kind kind, Callable<AutoCloseable> starter)
            throws Exception
    {
        AutoCloseable server = running.get(kind);
        if (server == null) {
            checkState(!closed, "The run was interrupted");
            Progress.say("Starting the server " + kind);
            server = starter.call();
            running.put(kind, server);
        }
        return server;
    }

    private void stop(Kind kind)
    {
        try (AutoCloseable _ = running.remove(kind)) {
            Progress.say("Stopping the server " + kind);
        }
        catch (Exception e) {
            Progress.say("Could not stop it: " + e);
        }
    }

    private Trino startOurs(String heap, Map<String, String> s3)
            throws IOException, SQLException
    {
        Path data = Files.createDirectory(folders.fresh("ours"));
        Path catalog = Files.copy(Workspace.checkout().resolve("etc/catalog/lake.properties"), data.resolve("lake.properties"));
        writeCatalog(catalog, s3);
        // Without the variable, the tests' setting would switch the optimising compiler off.
        RealServer server = new RealServer(data, List.of("--heap=" + heap, "--catalog=" + catalog), Map.of("JDK_JAVA_OPTIONS", ""));
        return new Trino("we", server.connect("lake"), server::close);
    }

    private static String cores()
    {
        return String.valueOf(Runtime.getRuntime().availableProcessors());
    }
}
