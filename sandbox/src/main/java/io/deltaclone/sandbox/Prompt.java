package io.deltaclone.sandbox;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;

/**
 * Trino's own CLI. It runs in this process, so that it alone decides what Ctrl-C means, and ends the process when the user quits.
 */
final class Prompt
{
    private Prompt() {}

    static void run(Cluster cluster)
            throws IOException, ReflectiveOperationException
    {
        // The CLI's jar holds other versions of the server's libraries.
        try (URLClassLoader loader = new URLClassLoader(new URL[] {Checkout.cliJar().toUri().toURL()}, ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            String[] arguments = {"--server", cluster.uri().toString(), "--catalog", Cluster.CATALOG, "--user", Cluster.USER};
            loader.loadClass("io.trino.cli.Trino").getMethod("main", String[].class).invoke(null, (Object) arguments);
        }
    }
}
