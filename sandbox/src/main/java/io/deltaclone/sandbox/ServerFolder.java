package io.deltaclone.sandbox;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

import static com.google.common.io.MoreFiles.deleteRecursively;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

/**
 * The nodes' working directory, made anew at each start: a copy of etc/, the unpacked plugin, and the logs.
 *
 * @param lock keeps a second sandbox off the same data for as long as this process lives
 */
record ServerFolder(Path path, FileLock lock)
{
    static ServerFolder prepare(ClusterOptions options)
            throws IOException
    {
        FileLock lock = lock(options.data());
        Path path = options.data().resolve(".server");
        if (Files.exists(path)) {
            deleteRecursively(path, ALLOW_INSECURE);
        }
        copyTree(Checkout.etc(), path.resolve("etc"));
        for (Path catalog : options.catalogs) {
            Files.copy(catalog, path.resolve("etc/catalog").resolve(catalog.getFileName()), REPLACE_EXISTING);
        }
        try (FileSystem zip = FileSystems.newFileSystem(Checkout.pluginZip())) {
            copyTree(zip.getPath("/"), path.resolve("plugin"));
        }
        return new ServerFolder(path, lock);
    }

    private static FileLock lock(Path data)
    {
        FileLock lock;
        try {
            lock = FileChannel.open(Files.createDirectories(data).resolve(".lock"), CREATE, WRITE).tryLock();
        }
        catch (IOException e) {
            throw new SandboxException("Can't write to %s (%s). Choose another folder with --data.".formatted(data, e));
        }
        if (lock == null) {
            throw new SandboxException("Another sandbox is using %s. Stop it, or choose another folder with --data.".formatted(data));
        }
        return lock;
    }

    private static void copyTree(Path source, Path target)
            throws IOException
    {
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = target.resolve(source.relativize(file).toString());
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }
}
