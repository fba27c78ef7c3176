package io.deltaclone.interop;

import io.deltaclone.testing.Docs;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

import static io.deltaclone.interop.Rows.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

final class TestSandbox
{
    private static final int SCREENFUL = 36;

    @Test
    void testTour()
            throws IOException
    {
        takeTour(Workspace.newFolder("sandbox data"));
    }

    private static void takeTour(Path data)
            throws IOException
    {
        int port = Loopback.freePort();
        String suggested = Docs.text("etc/try-next.sql");
        String output = runWithLateInput(suggested + "CREATE TABLE tour.piped AS SELECT 42 x;\n", data, port);
        assertThat(output).contains(suggested.indent(2), "\"tour\",\"nation_backup\",\"independent\"");
        String shown = Docs.blocks("docs/guides/sandbox.md", "text").getFirst();
        assertThat(output.replace(":" + port, ":8080")).contains(shown);
        assertThat(shown.lines()).hasSizeLessThanOrEqualTo(SCREENFUL);
        assertThat(Loopback.isListening(port)).isFalse();
    }

    @Test
    @Tag("slow")
    void testRestartThenSigterm()
            throws IOException, SQLException
    {
        Path data = Workspace.newFolder("sandbox data");
        takeTour(data);
        try (RealServer server = new RealServer(data, List.of(), Map.of())) {
            assertThat(server.sql("lake", "SELECT count(*) FROM tour_dev.nation")).containsExactly(row(25));
            assertThat(server.sql("lake", "SELECT name FROM tour.nation WHERE nationkey = 21")).containsExactly(row("VIET NAM"));
            assertThat(server.sql("lake", "SELECT x FROM tour.piped")).containsExactly(row(42));
            assertThat(runToEnd(1, "--data", data.toString())).contains("Another sandbox is using");

            Process launcher = server.sandbox().process();
            List<ProcessHandle> nodes = launcher.children().filter(child -> child.info().command().orElse("").endsWith("/java")).toList();
            launcher.toHandle().destroy();
            assertThat(launcher.onExit().join().exitValue()).isZero();
            assertThat(nodes).hasSize(1).noneMatch(ProcessHandle::isAlive);
        }
    }

    @Test
    @Tag("slow")
    void testOtherCatalogServersKeepTheirData()
            throws IOException, SQLException
    {
        Path data = Workspace.newFolder("sandbox");
        List<String> both = List.of("--with", "unity", "--with", "iceberg-rest");
        try (RealServer server = new RealServer(data, both, Map.of())) {
            for (String catalog : List.of("lake", "unity", "rest")) {
                server.sql(catalog, "CREATE SCHEMA s");
                server.sql(catalog, "CREATE TABLE s.t AS SELECT '%s' origin".formatted(catalog));
            }
            server.sql("lake", "CALL system.shallow_clone('s.t', 'unity.s.of_lake')");
            server.sql("unity", "CALL system.deep_clone('s.t', 'lake.s.of_unity')");
            server.sql("lake", "CALL system.shallow_clone(source => 'rest.s.t', target => 's.of_rest', format => 'delta')");
            server.sql("lake", "CALL system.shallow_clone(source => 's.t', target => 'rest.s.of_lake', format => 'iceberg')");
        }
        try (RealServer server = new RealServer(data, both, Map.of())) {
            assertThat(server.sql("unity", "TABLE s.of_lake")).containsExactly(row("lake"));
            assertThat(server.sql("lake", "TABLE s.of_rest")).containsExactly(row("rest"));
            assertThat(server.sql("lake", "TABLE s.of_unity")).containsExactly(row("unity"));
            assertThat(server.sql("rest", "TABLE s.of_lake")).containsExactly(row("lake"));
        }
    }

    @Test
    void testBadOptionsAreNamed()
    {
        assertThat(runToEnd(1, "--heap", "lots")).contains("--heap must be a size such as 2g");
        assertThat(runToEnd(1, "--catalog", "missing.properties")).contains("--catalog names no file: missing.properties");
        assertThat(runToEnd(2, "--workers", "many")).contains("Invalid value for option '--workers'");
    }

    @Test
    void testPortInUse()
            throws IOException
    {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.ofLiteral(Loopback.HOST))) {
            assertThat(runToEnd(1, "--data", Workspace.newFolder("data").toString(), "--port", String.valueOf(taken.getLocalPort())))
                    .contains("Can't listen on port " + taken.getLocalPort());
        }
    }

    // The SQL is sent only once the sandbox looks for it, as by a slow program at the other end of a pipe.
    private static String runWithLateInput(String sql, Path data, int port)
            throws IOException
    {
        String launcher = Workspace.checkout().resolve("bin/sandbox").toString();
        List<String> command = List.of("sh", "-c", "exec \"$@\" >&2", "sandbox", launcher, "--data", data.toString(), "--port", String.valueOf(port));
        try (ChildProcess sandbox = ChildProcess.startPiped("sandbox", command, Map.of("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1"))) {
            sandbox.awaitReady(() -> sandbox.log().contains("Trino is ready"));
            try (OutputStream input = sandbox.process().getOutputStream()) {
                input.write(sql.getBytes(UTF_8));
            }
            assertThat(sandbox.awaitExit()).as(sandbox::log).isZero();
            return sandbox.log();
        }
    }

    private static String runToEnd(int expectedStatus, String... options)
    {
        try (ChildProcess sandbox = RealServer.runSandbox(List.of(options), Map.of())) {
            assertThat(sandbox.awaitExit()).as(sandbox::log).isEqualTo(expectedStatus);
            return sandbox.log();
        }
    }
}
