package io.deltaclone.benchmark;

import io.deltaclone.interop.ChildProcess;
import io.deltaclone.interop.Loopback;
import io.deltaclone.interop.Minio;
import io.deltaclone.interop.Rows;
import io.deltaclone.interop.Tools;
import io.deltaclone.interop.Workspace;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

import static java.util.stream.Collectors.toMap;

/**
 * Starts Trino 476 with its own Delta connector, on the JVM flags and the settings that bin/sandbox uses.
 */
final class StockTrino
{
    private StockTrino() {}

    static Trino start(Path folder, String heap)
            throws IOException, SQLException
    {
        Path catalogs = Files.createDirectories(folder.resolve("catalog"));
        Files.writeString(catalogs.resolve("tpch.properties"), "connector.name=tpch\n");
        Servers.writeCatalog(catalogs.resolve("tpch_standard.properties"), Map.of(
                "connector.name", "tpch",
                "tpch.column-naming", "STANDARD",
                "tpch.double-type-mapping", "DECIMAL"));
        Servers.writeCatalog(catalogs.resolve("lake.properties"), Map.of(
                "connector.name", "delta_lake",
                "hive.metastore", "file",
                "hive.metastore.catalog.dir", "file://" + folder.resolve("warehouse"),
                "fs.hadoop.enabled", "true",
                "delta.register-table-procedure.enabled", "true",
                // So that its writes do the same work as ours.
                "delta.compression-codec", "ZSTD"));
        Servers.writeCatalog(catalogs.resolve("lake.properties"), Minio.shared().catalogProperties().entrySet().stream()
                .collect(toMap(setting -> setting.getKey().replace("fs.s3.", "fs.native-s3."), Map.Entry::getValue)));

        Path home = Tools.benchmarkPeer("trino");
        Path etc = Workspace.checkout().resolve("etc");
        int port = Loopback.freePort();
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + etc.resolve("jvm.config"),
                "-Xms" + heap,
                "-Xmx" + heap,
                "-Dconfig=" + etc.resolve("config.properties"),
                "-Dnode.id=stock",
                "-Dhttp-server.http.port=" + port,
                "-Ddiscovery.uri=" + Loopback.httpUri(port),
                "-Dplugin.dir=" + home.resolve("plugin"),
                "-Dcatalog.config-dir=" + catalogs,
                "--class-path",
                home.resolve("lib") + "/*",
                "io.trino.server.TrinoServer");
        ChildProcess server = ChildProcess.startServer("trino", command, Map.of());
        server.awaitReady(() -> server.log().contains("SERVER STARTED"));
        Connection connection = DriverManager.getConnection("jdbc:trino://%s:%s/lake".formatted(Loopback.HOST, port), "tester", null);
        server.awaitReady(() -> runsTasks(connection));
        return new Trino("Trino 476", connection, server::close);
    }

    // It takes some seconds more to discover itself as a worker.
    private static boolean runsTasks(Connection connection)
    {
        try (Statement statement = connection.createStatement()) {
            return !Rows.of(statement.executeQuery("SELECT count(*) FROM tpch.tiny.nation")).isEmpty();
        }
        catch (SQLException _) {
            return false;
        }
    }
}
