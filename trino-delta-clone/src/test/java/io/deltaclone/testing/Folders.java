package io.deltaclone.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import static com.google.common.io.MoreFiles.deleteRecursively;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

/**
 * What a person or another engine does to folders on the local disk.
 */
public final class Folders
{
    private Folders() {}

    public static List<Path> files(Path folder)
            throws IOException
    {
        return SharedLakeTest.files(folder);
    }

    public static List<Path> dataFiles(Path table)
            throws IOException
    {
        return files(table).stream()
                .filter(file -> file.toString().endsWith(".parquet") && !file.toString().contains("_delta_log"))
                .toList();
    }

    /**
     * Deletes the log files of the earlier versions, as the log's retention would.
     */
    public static void expireLogBefore(Path table, long version)
            throws IOException
    {
        for (Path file : files(table.resolve("_delta_log"))) {
            String name = file.getFileName().toString();
            if (name.matches("\\d{20}\\..*") && Long.parseLong(name.substring(0, 20)) < version) {
                Files.delete(file);
            }
        }
    }

    public static Path copy(Path from, Path to)
            throws IOException
    {
        Files.createDirectories(to.getParent());
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Files.copy(path, to.resolve(from.relativize(path)), COPY_ATTRIBUTES);
            }
        }
        return to;
    }

    public static void delete(Path folder)
            throws IOException
    {
        if (Files.exists(folder)) {
            deleteRecursively(folder, ALLOW_INSECURE);
        }
    }
}
