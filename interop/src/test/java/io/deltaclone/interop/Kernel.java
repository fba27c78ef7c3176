package io.deltaclone.interop;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Delta Kernel as a client of Unity Catalog, in a process of its own. Its tables have the column {@code id bigint}.
 */
final class Kernel
        implements AutoCloseable
{
    private final PythonPeer peer;

    /**
     * Returns at once; the first request waits for the start.
     */
    Kernel(URI unity, String catalog)
    {
        Path sparkJars = Path.of(Tools.program("python")).resolve("../../lib/python3.12/site-packages/pyspark/jars").normalize();
        List<String> command = List.of(
                Tools.java17Home().resolve("bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                Tools.jars("spark") + "/*:" + sparkJars + "/*",
                Workspace.checkout().resolve("interop/src/test/kernel/KernelPeer.java").toString(),
                unity.toString(),
                catalog);
        this.peer = new PythonPeer(ChildProcess.startPiped("kernel", command, Map.of()));
    }

    void create(String schema, String table)
    {
        peer.call(Map.of("do", "create", "schema", schema, "table", table));
    }

    /**
     * Commits one row, and leaves that commit unpublished.
     */
    void append(String schema, String table, long id)
    {
        peer.call(Map.of("do", "append", "schema", schema, "table", table, "id", id));
    }

    List<Long> ids(String schema, String table)
    {
        return peer.call(Map.of("do", "read", "schema", schema, "table", table)).stream()
                .map(row -> (Long) row.getFirst())
                .sorted()
                .toList();
    }

    @Override
    public void close()
    {
        peer.close();
    }
}
