package io.deltaclone.interop;

import io.deltaclone.testing.SharedLakeTest;
import io.trino.Session;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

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
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Trino 476's Delta connector on clones of an Iceberg table. It is the release that bin/benchmark installs.
 */
@Tag("slow")
final class TestTrinosOwnConnector
        extends SharedLakeTest
{
    private static final String QUERY = "SELECT id, note, s.c, s.\"b c\", list[1].e FROM ";

    @Test
    void readsAndRewritesRenamedFields()
            throws IOException, SQLException
    {
        Path home = Tools.benchmarkPeer("trino");
        Assumptions.assumeTrue(Files.exists(home.resolve("installed")), "Trino 476 is not installed. Run bin/benchmark once to get it.");
        Session iceberg = lake.inIceberg(session);
        Stream.of(
                """
                CREATE TABLE src AS SELECT id, 'x' x, CAST(ROW(id, 'n') AS row(a bigint, "b c" varchar)) s,
                    CAST(ARRAY[ROW('e')] AS array(row(e varchar))) list FROM UNNEST(sequence(1, 3)) t(id)""",
                "ALTER TABLE src RENAME COLUMN s.a TO c",
                "INSERT INTO src SELECT id + 3, x, s, list FROM src",
                "ALTER TABLE src RENAME COLUMN x TO note",
                "INSERT INTO src SELECT id + 6, note, s, list FROM src WHERE id < 4").forEach(sql -> lake.execute(iceberg, sql));
        run("CALL system.shallow_clone('%1$s.src', '%1$s.thin')".formatted(schema),
                "CALL system.deep_clone('%1$s.src', '%1$s.fat')".formatted(schema));
        List<List<Object>> expected = Rows.of(lake.execute(iceberg, QUERY + "src"));
        assertThat(expected).hasSize(9);

        int port = Loopback.freePort();
        String url = "jdbc:trino://%s:%s/own/s".formatted(Loopback.HOST, port);
        try (ChildProcess server = start(home, port);
                Connection connection = DriverManager.getConnection(url, "tester", null);
                Statement trino = connection.createStatement()) {
            server.awaitReady(() -> server.log().contains("SERVER STARTED"));
            trino.execute("CREATE SCHEMA s");
            for (String clone : List.of("thin", "fat")) {
                trino.execute("CALL system.register_table('s', '%s', '%s')".formatted(clone, onS3(folder(clone))));
                server.awaitReady(() -> runs(trino, "SELECT sum(id) FROM " + clone));
                assertThat(Rows.of(trino.executeQuery(QUERY + clone))).containsExactlyInAnyOrderElementsOf(expected);
            }
            trino.execute("ALTER TABLE fat EXECUTE optimize");
            assertThat(Rows.of(trino.executeQuery("SELECT count(DISTINCT \"$path\") FROM fat"))).containsExactly(row(1L));
            assertThat(Rows.of(trino.executeQuery(QUERY + "fat"))).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    // After its start the server takes some seconds to find itself as a worker.
    private static boolean runs(Statement trino, String query)
    {
        try {
            return !Rows.of(trino.executeQuery(query)).isEmpty();
        }
        catch (SQLException e) {
            assertThat(e.getMessage()).contains("No nodes available");
            return false;
        }
    }

    // That connector does not write to local disk.
    private static String onS3(Path table)
            throws IOException
    {
        String bucket = Minio.shared().createBucket();
        for (Path file : files(table)) {
            Minio.shared().client().putObject(request -> request.bucket(bucket).key("t/" + table.relativize(file)), file);
        }
        return "s3://%s/t".formatted(bucket);
    }

    private static ChildProcess start(Path home, int port)
            throws IOException
    {
        Path catalogs = Workspace.newFolder("catalogs");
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
