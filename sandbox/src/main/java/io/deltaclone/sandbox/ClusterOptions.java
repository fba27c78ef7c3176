package io.deltaclone.sandbox;

import picocli.CommandLine.Option;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

final class ClusterOptions
{
    @Option(names = "--port", paramLabel = "N", description = "The coordinator's port. Default: 8080.")
    int port = 8080;

    @Option(names = "--data", paramLabel = "DIR", description = "Where tables, the registry and logs are kept. Default: sandbox/data.")
    Path data = Checkout.defaultData();

    @Option(names = "--heap", paramLabel = "SIZE", description = "Each node's heap. Default: 2g.")
    String heap = "2g";

    @Option(names = "--workers", paramLabel = "N", description = "Separate worker processes. Default: 0, and the coordinator does the work.")
    int workers;

    @Option(names = "--catalog", paramLabel = "FILE.properties", description = "A further catalog, named after the file. Can be repeated.")
    List<Path> catalogs = new ArrayList<>();

    @Option(names = "--with", paramLabel = "NAME", description = "A catalog server to start too: unity or iceberg-rest. Can be repeated.")
    List<String> with = new ArrayList<>();

    List<Companion> companions()
    {
        return with.stream().distinct().map(Companion::named).toList();
    }

    Path data()
    {
        return data.toAbsolutePath().normalize();
    }

    void validate()
    {
        check(port >= 1 && port <= 65535, "--port must be from 1 to 65535, not " + port);
        check(heap.matches("[1-9][0-9]*[mMgG]"), "--heap must be a size such as 2g or 1500m, not " + heap);
        check(workers >= 0, "--workers must be 0 or more, not " + workers);
        check(Files.isDirectory(data) || !Files.exists(data), "--data must be a folder, but " + data + " is a file");
        with.forEach(Companion::named);
        Set<Path> names = new HashSet<>();
        for (Path catalog : catalogs) {
            check(Files.isRegularFile(catalog), "--catalog names no file: " + catalog);
            check(catalog.toString().endsWith(".properties"), "--catalog takes a file named NAME.properties, not " + catalog);
            check(names.add(catalog.getFileName()), "--catalog was given two files named " + catalog.getFileName());
        }
    }

    private static void check(boolean condition, String problem)
    {
        if (!condition) {
            throw new SandboxException(problem);
        }
    }
}
