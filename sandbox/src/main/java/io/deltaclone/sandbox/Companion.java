package io.deltaclone.sandbox;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.stream.Collectors.joining;

/**
 * A server that {@code --with NAME} starts beside Trino. The folder {@code interop/tools/NAME} holds its {@code pom.xml}, whose libraries
 * bin/sandbox fetches, and its {@code Launcher.java}. That is run in the folder {@code NAME} of the data, with a port as its argument. It
 * must listen on 127.0.0.1 alone, and then print {@code SERVER STARTED}.
 */
interface Companion
{
    static List<Companion> all()
    {
        return List.of(new UnityCompanion(), new IcebergRestCompanion());
    }

    static Companion named(String name)
    {
        return all().stream().filter(companion -> companion.name().equals(name)).findFirst().orElseThrow(() -> new SandboxException(
                "--with takes %s, not '%s'".formatted(all().stream().map(Companion::name).collect(joining(" or ")), name)));
    }

    /**
     * Writes the file of a catalog that is this server's alone.
     */
    default void addCatalog(Path catalogs, String catalog, String... lines)
            throws IOException
    {
        Path file = catalogs.resolve(catalog + ".properties");
        if (Files.exists(file)) {
            throw new SandboxException(
                    "--with %s adds the catalog %s itself. Give the file of --catalog another name.".formatted(name(), catalog));
        }
        Files.write(file, List.of(lines));
    }

    /**
     * Adds a property to the main catalog, unless a file that has replaced the built-in one sets it.
     */
    static void addUnlessSet(Path catalogs, String property, String value)
            throws IOException
    {
        Path file = catalogs.resolve(Cluster.CATALOG + ".properties");
        if (Files.readAllLines(file).stream().noneMatch(line -> line.strip().startsWith(property))) {
            Files.write(file, List.of("", property + "=" + value), APPEND);
        }
    }

    String name();

    /**
     * @param catalogs the folder of Trino's catalog files, with the built-in ones and those of {@code --catalog} in it
     */
    void addCatalogs(Path catalogs, URI server)
            throws IOException;
}
