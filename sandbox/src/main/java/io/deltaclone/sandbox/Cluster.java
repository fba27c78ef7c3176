package io.deltaclone.sandbox;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A coordinator, its workers and the companions, each in a process of its own.
 */
final class Cluster
{
    static final String CATALOG = "lake";
    static final String USER = "sandbox";

    private static final String HOST = "127.0.0.1";

    private final ClusterOptions options;
    private final ServerFolder folder;
    private final List<Node> nodes = new CopyOnWriteArrayList<>();
    private final Map<String, URI> companions = new LinkedHashMap<>();
    private volatile boolean stopping;

    Cluster(ClusterOptions options, ServerFolder folder)
    {
        this.options = options;
        this.folder = folder;
    }

    URI uri()
    {
        return URI.create("http://" + HOST + ":" + options.port);
    }

    String jdbcUrl()
    {
        return "jdbc:trino://" + uri().getAuthority() + "/" + CATALOG;
    }

    /**
     * The addresses of the servers that {@code --with} has started, by name.
     */
    Map<String, URI> companions()
    {
        return companions;
    }

    Connection connect()
            throws SQLException
    {
        return DriverManager.getConnection(jdbcUrl(), USER, null);
    }

    void start()
            throws IOException, InterruptedException, SQLException
    {
        checkPortIsFree();
        for (Companion companion : options.companions()) {
            startCompanion(companion);
        }
        startNode("coordinator", true, options.port);
        for (int worker = 1; worker <= options.workers; worker++) {
            startNode("worker-" + worker, false, 0);
        }
        while (!nodes.stream().allMatch(Node::hasStarted) || !allNodesHaveJoined()) {
            pauseAndCheckNodes();
        }
    }

    /**
     * Blocks for as long as every node lives.
     */
    void watch()
            throws InterruptedException
    {
        while (true) {
            pauseAndCheckNodes();
        }
    }

    /**
     * Returns whether all nodes were running until now.
     */
    boolean stop()
    {
        stopping = true;
        boolean wasHealthy = !nodes.isEmpty() && nodes.stream().allMatch(Node::isAlive);
        nodes.stream().map(Node::stop).toList().forEach(CompletableFuture::join);
        return wasHealthy;
    }

    private void checkPortIsFree()
    {
        try {
            new ServerSocket(options.port, 1, InetAddress.ofLiteral(HOST)).close();
        }
        catch (IOException e) {
            throw new SandboxException("Can't listen on port %s (%s). Choose another with --port.".formatted(options.port, e.getMessage()));
        }
    }

    private void startCompanion(Companion companion)
            throws IOException
    {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
            port = free.getLocalPort();
        }
        URI address = URI.create("http://" + HOST + ":" + port);
        companion.addCatalogs(folder.path().resolve("etc/catalog"), address);
        companions.put(companion.name(), address);
        nodes.add(Node.startCompanion(companion, folder.path(), options.data(), port));
    }

    private void startNode(String name, boolean coordinator, int port)
            throws IOException
    {
        List<String> jvmOptions = List.of(
                // A heap that may shrink keeps the collector marking all the time
                "-Xms" + options.heap,
                "-Xmx" + options.heap,
                "-Dnode.id=" + name,
                "-Dcoordinator=" + coordinator,
                "-Dnode-scheduler.include-coordinator=" + (options.workers == 0),
                "-Dhttp-server.http.port=" + port,
                "-Ddiscovery.uri=" + uri());
        nodes.add(Node.startTrino(name, folder.path(), options.data(), jvmOptions));
    }

    private boolean allNodesHaveJoined()
            throws SQLException
    {
        if (options.workers == 0) {
            return true;
        }
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'")) {
            return result.next() && result.getInt(1) == options.workers + 1;
        }
    }

    private void pauseAndCheckNodes()
            throws InterruptedException
    {
        Thread.sleep(250);
        for (Node node : nodes) {
            if (!node.isAlive() && !stopping) {
                throw node.failure();
            }
        }
    }
}
