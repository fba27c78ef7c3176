package io.deltaclone.interop;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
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

import static com.google.common.collect.Iterables.getOnlyElement;
import static com.google.common.collect.MoreCollectors.onlyElement;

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

    private static final Supplier<RealServer> SHARED = Suppliers.memoize(RealServer::startShared);

    private final int port = Loopback.freePort();
    private final ChildProcess sandbox;

    public RealServer(Path data, List<String> options, Map<String, String> environment)
    {
        this.sandbox = runSandbox(
                ImmutableList.<String>builder().add("--serve", "--port", String.valueOf(port), "--data", data.toString()).addAll(options).build(),
                environment);
        sandbox.awaitReady(() -> sandbox.log().contains("Trino is ready"));
    }

    /**
     * A coordinator and a separate worker, each with a 1 GB heap, and the catalogs lake, tpch, {@link #S3_CATALOG} and {@link #GLUE_CATALOG}.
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
                ImmutableMap.<String, String>builder().put("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1").putAll(environment).buildKeepingLast());
    }

    private static RealServer startShared()
    {
        Map<String, String> glue = new HashMap<>(Moto.shared().glueCatalogProperties());
        glue.put("delta.clone.log-store", "dynamodb");
        glue.put("delta.clone.dynamodb.endpoint", Moto.shared().endpoint().toString());
        List<String> options = List.of(
                "--workers=1",
                "--heap=1g",
                "--catalog=" + writeS3Catalog(S3_CATALOG, HiveMetastore.shared().catalogProperties()),
                "--catalog=" + writeS3Catalog(GLUE_CATALOG, glue));
        return new RealServer(Workspace.newFolder("data"), options, Map.of());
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
        ProcessHandle node = sandbox.process().children()
                .filter(child -> child.info().command().orElse("").endsWith("/java"))
                .collect(onlyElement());
        node.destroyForcibly();
        node.onExit().join();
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
