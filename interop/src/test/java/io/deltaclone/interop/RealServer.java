package io.deltaclone.interop;

import com.google.common.base.Joiner;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.deltaclone.storage.MockGcs;
import io.deltaclone.storage.TestingStorage;
import io.deltaclone.testing.Docs;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.Iterables.getOnlyElement;
import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.deltaclone.storage.TestingStorage.with;

/**
 * Trino's production server with the packaged plugin, as bin/sandbox --serve starts it.
 */
public final class RealServer
        implements AutoCloseable
{
    /**
     * The shared server's catalog on {@link HiveMetastore#shared()} and {@link Minio#shared()}.
     */
    public static final String S3_CATALOG = "s3_lake";

    /**
     * The shared server's catalog on the Glue and the DynamoDB log store of {@link Moto#shared()}, and {@link Minio#shared()}.
     */
    public static final String GLUE_CATALOG = "glue_lake";

    /**
     * The shared server's catalogs that reach every kind of store, with their registries on {@link Azurite} and on a {@link MockGcs}.
     * The second has a file cache.
     */
    static final String AZURE_CATALOG = "azure_lake";
    static final String GCS_CATALOG = "gcs_lake";

    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";
    private static final Supplier<RealServer> SHARED = Suppliers.memoize(RealServer::startShared);

    private final int port = Loopback.freePort();
    private final Path data;
    private final ChildProcess sandbox;

    public RealServer(Path data, List<String> options, Map<String, String> environment)
    {
        this.data = data;
        this.sandbox = runSandbox(
                ImmutableList.<String>builder().add("--serve", "--port", String.valueOf(port), "--data", data.toString()).addAll(options).build(),
                environment);
        sandbox.awaitReady(() -> sandbox.log().contains("Trino is ready"));
    }

    /**
     * A coordinator and a separate worker, each with a 1 GB heap, and the catalogs lake, tpch and those above.
     */
    public static RealServer shared()
    {
        return SHARED.get();
    }

    static ChildProcess runSandbox(List<String> options, Map<String, String> environment)
    {
        return ChildProcess.startServer(
                "sandbox",
                ImmutableList.<String>builder().add(Workspace.checkout().resolve("bin/sandbox").toString()).addAll(options).build(),
                ImmutableMap.<String, String>builder().put("JDK_JAVA_OPTIONS", QUICK_START).putAll(environment).buildKeepingLast());
    }

    private static RealServer startShared()
    {
        Map<String, String> glue = new HashMap<>(Moto.shared().glueCatalogProperties());
        glue.put("delta.clone.log-store", "dynamodb");
        glue.put("delta.clone.dynamodb.endpoint", Moto.shared().endpoint().toString());
        Map<String, String> gcs = new MockGcs().catalogProperties();
        Map<String, String> cache = TestingStorage.cacheProperties(Workspace.newFolder("cache"));
        List<String> options = List.of(
                "--workers=1",
                "--heap=1g",
                "--catalog=" + writeS3Catalog(S3_CATALOG, HiveMetastore.shared().catalogProperties()),
                "--catalog=" + writeS3Catalog(GLUE_CATALOG, glue),
                "--catalog=" + writeCloudCatalog(AZURE_CATALOG, "eu-west-1", Azurite.shared().createContainer(Azurite.ACCOUNT), gcs),
                "--catalog=" + writeCloudCatalog(GCS_CATALOG, "eu-west-2", "gs://bucket", with(gcs, cache)));
        String javaOptions = QUICK_START + " -D" + Joiner.on(" -D").withKeyValueSeparator('=').join(Azurite.shared().systemProperties());
        return new RealServer(Workspace.newFolder("data"), options, Map.of("JDK_JAVA_OPTIONS", javaOptions));
    }

    /**
     * @param glueRegion keeps the catalog's tables out of the other catalogs
     */
    private static Path writeCloudCatalog(String name, String glueRegion, String registryStore, Map<String, String> furtherProperties)
    {
        Map<String, String> properties = new HashMap<>(furtherProperties);
        properties.putAll(Azurite.shared().catalogProperties());
        properties.putAll(Moto.shared().glueCatalogProperties());
        properties.putAll(TestingStorage.localProperties(Path.of("/")));
        properties.putAll(Map.of(
                "hive.metastore.glue.region", glueRegion,
                "delta.clone.registry-location", registryStore + "/registry",
                "delta.clone.fast-forward-enabled", "true",
                "delta.clone.as-iceberg.shallow-enabled", "true",
                "delta.vacuum.min-retention", "0s"));
        return writeS3Catalog(name, properties);
    }

    private static Path writeS3Catalog(String name, Map<String, String> furtherProperties)
    {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(getOnlyElement(Docs.blocks("docs/guides/installing.md", "properties"))));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // The catalog file of the docs, pointed at our own servers
        properties.remove("hive.metastore.uri");
        properties.put("delta.register-table-procedure.enabled", "true");
        properties.put("delta.clone.registry-location", "s3://" + Minio.shared().createBucket() + "/registry");
        properties.putAll(Minio.shared().catalogProperties());
        properties.putAll(furtherProperties);

        Path catalog = Workspace.newFolder("catalog").resolve(name + ".properties");
        try (Writer writer = Files.newBufferedWriter(catalog)) {
            properties.store(writer, null);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return catalog;
    }

    public Connection connect(String catalog)
            throws SQLException
    {
        return DriverManager.getConnection("jdbc:trino://%s:%s/%s".formatted(Loopback.HOST, port, catalog), "tester", null);
    }

    /**
     * Runs one statement and returns its rows, if it has any, in the form of {@link Rows}.
     */
    public List<List<Object>> sql(String catalog, String sql)
            throws SQLException
    {
        try (Connection connection = connect(catalog); Statement statement = connection.createStatement()) {
            return statement.execute(sql) ? Rows.of(statement.getResultSet()) : List.of();
        }
    }

    /**
     * Ends a server of one node with no chance to clean up.
     */
    void kill()
    {
        ProcessHandle node = node();
        node.destroyForcibly();
        node.onExit().join();
    }

    /**
     * The process of a server of one node.
     */
    ProcessHandle node()
    {
        return sandbox.process().children()
                .filter(child -> child.info().command().orElse("").endsWith("/java"))
                .collect(onlyElement());
    }

    /**
     * Where the zip has been unpacked.
     */
    Path pluginFolder()
            throws IOException
    {
        try (Stream<Path> plugins = Files.list(data.resolve(".server/plugin"))) {
            return plugins.collect(onlyElement());
        }
    }

    int port()
    {
        return port;
    }

    ChildProcess sandbox()
    {
        return sandbox;
    }

    @Override
    public void close()
    {
        sandbox.close();
    }
}
