package io.deltaclone.sandbox;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.Callable;

@Command(name = "bin/sandbox", sortOptions = false, description = "Starts Trino on 127.0.0.1 with the connector as catalog lake, shows a tour, and gives a SQL prompt.")
public final class Sandbox
        implements Callable<Integer>
{
    @Option(names = "--serve", description = "No tour and no prompt: run until stopped.")
    boolean serve;

    @Mixin
    ClusterOptions options = new ClusterOptions();

    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Show this help.")
    boolean help;

    public static void main(String[] arguments)
    {
        System.exit(new CommandLine(new Sandbox()).execute(arguments));
    }

    @Override
    public Integer call()
            throws IOException, InterruptedException, ReflectiveOperationException
    {
        try {
            options.validate();
            run(new Cluster(options, ServerFolder.prepare(options)));
            return 0;
        }
        catch (SandboxException | SQLException e) {
            System.err.println(e.getMessage());
            return 1;
        }
    }

    private void run(Cluster cluster)
            throws IOException, InterruptedException, ReflectiveOperationException, SQLException
    {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            boolean wasHealthy = cluster.stop();
            if (serve && wasHealthy) {
                // A signal is how --serve is meant to end, so it is no failure.
                Runtime.getRuntime().halt(0);
            }
        }));

        System.out.println("Starting Trino, with its data in " + options.data());
        cluster.start();
        if (!serve) {
            Tour.run(cluster, Checkout.etc().resolve("tour.sql"));
        }
        System.out.printf("%nTrino is ready. Any user name will do, with no password.%n");
        System.out.printf("  JDBC    %s%n  Web UI  %s/ui/%n", cluster.jdbcUrl(), cluster.uri());
        cluster.companions().forEach((name, address) -> System.out.printf("  %-6s  %s%n", name, address));
        System.out.println();

        if (serve) {
            cluster.watch();
            return;
        }
        Tour.suggest(Checkout.etc().resolve("try-next.sql"));
        if (System.console() != null || awaitPipedInput()) {
            Prompt.run(cluster);
        }
        else {
            System.out.println("Stopping, since there is no terminal for a prompt. Use --serve to keep Trino running.");
        }
    }

    // The CLI reads its input only if some has arrived, so the first byte is left in the buffer.
    private static boolean awaitPipedInput()
            throws IOException
    {
        if (Boolean.getBoolean("sandbox.input-is-terminal")) {
            return false;
        }
        System.in.mark(1);
        boolean arrived = System.in.read() >= 0;
        System.in.reset();
        return arrived;
    }
}
