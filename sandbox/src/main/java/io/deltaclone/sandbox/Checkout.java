package io.deltaclone.sandbox;

import java.nio.file.Path;

import static java.util.Objects.requireNonNull;

/**
 * The files that bin/sandbox has built or points to.
 */
final class Checkout
{
    private Checkout() {}

    static Path etc()
    {
        return root().resolve("etc");
    }

    static Path defaultData()
    {
        return root().resolve("sandbox/data");
    }

    static Path cliJar()
    {
        return root().resolve("sandbox/target/trino-cli.jar");
    }

    static Path pluginZip()
    {
        return property("sandbox.plugin");
    }

    static Path launcherOf(Companion companion)
    {
        return root().resolve("interop/tools").resolve(companion.name()).resolve("Launcher.java");
    }

    static Path librariesOf(Companion companion)
    {
        return property("sandbox.tools").resolve(companion.name());
    }

    private static Path root()
    {
        return property("sandbox.checkout");
    }

    private static Path property(String name)
    {
        return Path.of(requireNonNull(System.getProperty(name), "start the sandbox with bin/sandbox"));
    }
}
