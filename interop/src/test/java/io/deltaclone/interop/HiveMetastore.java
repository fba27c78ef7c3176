package io.deltaclone.interop;

import com.google.common.base.Suppliers;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

/**
 * A standalone Hive metastore on embedded Derby. It reaches local paths, and s3:// and s3a:// on {@link Minio#shared()}.
 */
public final class HiveMetastore
{
    private static final Supplier<HiveMetastore> SHARED = Suppliers.memoize(HiveMetastore::new);

    private final int port = Loopback.freePort();

    private HiveMetastore()
    {
        Map<String, String> settings = new HashMap<>(Minio.shared().hadoopProperties());
        settings.put("metastore.thrift.bind.host", Loopback.HOST);
        settings.put("metastore.warehouse.dir", "file://" + Workspace.newFolder("warehouse"));
        settings.put("metastore.schema.verification", "false");
        settings.put("metastore.expression.proxy", "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy");
        settings.put("metastore.task.threads.always", "org.apache.hadoop.hive.metastore.events.EventCleanerTask");
        settings.put("datanucleus.schema.autoCreateAll", "true");
        settings.put("javax.jdo.option.ConnectionURL", createDatabase());

        // Hadoop's own settings are read only from a file.
        Path configuration = Workspace.newFolder("metastore-conf");
        try {
            Files.writeString(configuration.resolve("metastore-site.xml"), settings.entrySet().stream()
                    .map(entry -> "<property><name>%s</name><value>%s</value></property>".formatted(entry.getKey(), entry.getValue()))
                    .collect(joining("\n", "<configuration>", "</configuration>")));
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<String> command = List.of(
                Tools.java17Home().resolve("bin/java").toString(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dderby.system.durability=test",
                "--add-opens=java.base/java.net=ALL-UNNAMED",
                "--class-path=" + configuration + File.pathSeparator + Tools.jars("metastore") + "/*",
                "org.apache.hadoop.hive.metastore.HiveMetaStore",
                "-p",
                String.valueOf(port));
        ChildProcess.startServer("metastore", command, Map.of()).awaitReady(() -> Loopback.isListening(port));
    }

    // The server makes its other tables itself, but not those behind the locks that Iceberg's commits take.
    private static String createDatabase()
    {
        String url = "jdbc:derby:" + Workspace.newFolder("metastore-db").resolve("db");
        List<String> command = List.of(
                Tools.java17Home().resolve("bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dderby.system.durability=test",
                "--class-path=" + Tools.jars("metastore") + "/*",
                Workspace.checkout().resolve("interop/src/test/java/io/deltaclone/interop/LockTables.java").toString(),
                url);
        try (ChildProcess creation = ChildProcess.startPiped("lock-tables", command, Map.of())) {
            checkState(creation.awaitExit() == 0, "Derby failed: %s", creation.log());
        }
        return url;
    }

    public static HiveMetastore shared()
    {
        return SHARED.get();
    }

    public URI uri()
    {
        return URI.create("thrift://" + Loopback.HOST + ":" + port);
    }

    public Map<String, String> catalogProperties()
    {
        return Map.of(
                "hive.metastore", "thrift",
                "hive.metastore.uri", uri().toString(),
                "hive.metastore.thrift.client.read-timeout", "2m");
    }
}
