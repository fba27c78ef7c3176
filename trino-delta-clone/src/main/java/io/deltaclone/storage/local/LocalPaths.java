package io.deltaclone.storage.local;

import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

/**
 * Questions about paths on local disk. Unlike {@link Files#exists}, none takes a failure to look for an absence.
 */
public final class LocalPaths
{
    private LocalPaths() {}

    /**
     * Also follows a link whose target is gone, so that a broken clone still names what it lacks.
     */
    public static StoragePath resolveLinks(StoragePath path)
            throws IOException
    {
        return StoragePath.parse(resolveLinks(toFile(path)).toString());
    }

    static Path toFile(StoragePath path)
    {
        try {
            return Path.of(path.path().isEmpty() ? "/" : path.path());
        }
        catch (InvalidPathException e) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, "Cannot name %s on local disk: %s. Names beyond ASCII need Trino to run in a UTF-8 locale".formatted(path, e.getReason()), e);
        }
    }

    /**
     * Empty if nothing is there.
     */
    static Optional<BasicFileAttributes> attributes(Path file, LinkOption... options)
            throws IOException
    {
        try {
            return Optional.of(Files.readAttributes(file, BasicFileAttributes.class, options));
        }
        catch (FileSystemException e) {
            if (meansAbsent(e, file)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    static boolean isRealFolder(Path file)
            throws IOException
    {
        return attributes(file, NOFOLLOW_LINKS).filter(BasicFileAttributes::isDirectory).isPresent();
    }

    static Path parentOf(Path file)
    {
        return requireNonNull(file.getParent(), "the root has no parent");
    }

    // A loop of links fails in toRealPath, so the recursion ends.
    private static Path resolveLinks(Path file)
            throws IOException
    {
        try {
            return file.toRealPath();
        }
        catch (FileSystemException e) {
            if (!meansAbsent(e, file)) {
                throw e;
            }
        }
        Path folder = resolveLinks(parentOf(file));
        Path resolved = folder.resolve(file.getFileName()).normalize();
        if (Files.isSymbolicLink(file)) {
            return resolveLinks(folder.resolve(Files.readSymbolicLink(file)));
        }
        return resolved;
    }

    // Java has no exception of its own for a path that runs through a file.
    private static boolean meansAbsent(FileSystemException failure, Path file)
    {
        if (failure instanceof NoSuchFileException) {
            return true;
        }
        for (Path ancestor = file.getParent(); ancestor != null; ancestor = ancestor.getParent()) {
            if (Files.isRegularFile(ancestor)) {
                return true;
            }
        }
        return false;
    }
}
