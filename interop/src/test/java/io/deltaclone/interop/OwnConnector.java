package io.deltaclone.interop;

import org.junit.jupiter.api.Assumptions;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Trino 476 with its own Delta connector, as the catalog {@code own}. It reaches {@link Minio#shared()}.
 */
final class OwnConnector
        implements AutoCloseable
{
    private final ChildProcess server;
    private final Connection connection;

    OwnConnector()
            throws IOException, SQLException
    {
        int port = Loopback.freePort();
        connection = DriverManager.getConnection("jdbc:trino://%s:%s/own/s".formatted(Loopback.HOST, port), "tester", null);
        server = start(port);
        server.awaitReady(() -> server.log().contains("SERVER STARTED") && runsTasks());
    }

    static void assumeInstalled()
    {
        Assumptions.assumeTrue(
                Files.exists(Tools.benchmarkPeer("trino").resolve("installed")),
                "Trino 476 is not installed. Run bin/benchmark once to get it.");
    }

    Connection connection()
    {
        return connection;
    }

    @Override
    public void close()
            throws SQLException
    {
        try (server) {
            connection.close();
        }
    }

    // After its start the server takes some seconds to find itself as a worker.
    private boolean runsTasks()
    {
        try (Statement trino = connection.createStatement()) {
            return !Rows.of(trino.executeQuery("SELECT max(name) FROM tpch.tiny.region")).isEmpty();
        }
        catch (SQLException _) {
            return false;
        }
    }

    private static ChildProcess start(int port)
            throws IOException
    {
        Path home = Tools.benchmarkPeer("trino");
        Path catalogs = Workspace.newFolder("catalogs");
        Files.writeString(catalogs.resolve("tpch.properties"), "connector.name=tpch");
        Files.write(catalogs.resolve("own.properties"), List.of(
                "connector.name=delta_lake",
                "fs.hadoop.enabled=true",
                "delta.register-table-procedure.enabled=true",
                "delta.enable-non-concurrent-writes=true",
                "fs.native-s3.enabled=true",
                "hive.metastore=file",
                "hive.metastore.catalog.dir=file://" + Workspace.newFolder("metastore")));
        List<String> s3 = Minio.shared().catalogProperties().entrySet().stream()
                .filter(setting -> setting.getKey().startsWith("s3."))
                .map(Object::toString)
                .toList();
        Files.write(catalogs.resolve("own.properties"), s3, StandardOpenOption.APPEND);
        Path etc = Workspace.checkout().resolve("etc");
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "@" + etc.resolve("jvm.config")));
        command.addAll(List.of("-Xmx1g", "-XX:TieredStopAtLevel=1", "-cp", home + "/lib/*"));
        Map.of(
                "config", etc.resolve("config.properties"),
                "node.id", "own",
                "http-server.http.port", port,
                "discovery.uri", Loopback.httpUri(port),
                "plugin.dir", home.resolve("plugin"),
                "catalog.config-dir", catalogs).forEach((key, value) -> command.add("-D%s=%s".formatted(key, value)));
        command.add("io.trino.server.TrinoServer");
        return ChildProcess.startServer("trino", command, Map.of());
    }
}
