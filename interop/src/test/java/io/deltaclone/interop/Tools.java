package io.deltaclone.interop;

import org.junit.jupiter.api.Assumptions;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static java.util.Objects.requireNonNullElse;

/**
 * Finds the programs that bin/install-test-tools installs. A missing one skips the test, or fails it under CI=true.
 */
public final class Tools
{
    private Tools() {}

    public static String program(String name)
    {
        return part("conda", name).resolve("bin").resolve(name).toString();
    }

    /**
     * Spark and Hive don't run on the JDK that Trino needs.
     */
    static Path java17Home()
    {
        return part("conda", "Java 17").resolve("lib/jvm");
    }

    static List<String> azuriteCommand()
    {
        return List.of(
                part("node", "Node.js").resolve("bin/node").toString(),
                part("azurite", "Azurite").resolve("node_modules/azurite/dist/src/blob/main.js").toString());
    }

    /**
     * The folder of a part that bin/benchmark installs.
     */
    public static Path benchmarkPeer(String part)
    {
        return root().resolve(part);
    }

    static Path jars(String part)
    {
        return part(part, "The " + part + " class path");
    }

    private static Path part(String part, String neededFor)
    {
        Path folder = root().resolve(part);
        if (Files.exists(folder.resolve("installed"))) {
            return folder;
        }
        String message = neededFor + " is not installed. Run bin/install-test-tools to get it.";
        if ("true".equals(System.getenv("CI"))) {
            throw new AssertionError(message);
        }
        System.err.println("SKIPPED: " + message);
        return Assumptions.abort(message);
    }

    private static Path root()
    {
        String chosen = System.getenv("DELTA_CLONE_TOOLS");
        if (chosen != null) {
            return Path.of(chosen);
        }
        return Path.of(requireNonNullElse(System.getenv("XDG_CACHE_HOME"), System.getenv("HOME") + "/.cache"), "trino-delta-clone");
    }
}
