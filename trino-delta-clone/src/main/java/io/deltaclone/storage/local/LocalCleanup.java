package io.deltaclone.storage.local;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.function.BiPredicate;

import static java.nio.file.FileVisitResult.CONTINUE;

/**
 * Walks a folder without following links, deletes the chosen files, and then each folder that is left empty.
 */
final class LocalCleanup
        extends SimpleFileVisitor<Path>
{
    private final Path keptFolder;
    private final BiPredicate<Path, BasicFileAttributes> doomed;

    LocalCleanup(Path keptFolder, BiPredicate<Path, BasicFileAttributes> doomed)
    {
        this.keptFolder = keptFolder;
        this.doomed = doomed;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
            throws IOException
    {
        if (!file.equals(keptFolder) && doomed.test(file, attributes)) {
            Files.deleteIfExists(file);
        }
        return CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException failure)
            throws IOException
    {
        if (failure instanceof NoSuchFileException) {
            return CONTINUE;
        }
        throw failure;
    }

    @Override
    public FileVisitResult postVisitDirectory(Path folder, @Nullable IOException failure)
            throws IOException
    {
        if (failure != null) {
            throw failure;
        }
        try {
            if (!folder.equals(keptFolder)) {
                Files.deleteIfExists(folder);
            }
        }
        catch (DirectoryNotEmptyException _) {
            // It holds a file that was spared, or that a writer has added since.
        }
        return CONTINUE;
    }
}
