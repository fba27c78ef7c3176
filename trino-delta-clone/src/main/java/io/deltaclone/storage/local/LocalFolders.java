package io.deltaclone.storage.local;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import static java.nio.file.StandardOpenOption.READ;

/**
 * Makes folders, and makes changes to them durable. Copies and links come by the million and matter only once a commit
 * names them, so their folders are flushed once, before the next exclusive write, and not once a file.
 */
final class LocalFolders
{
    private static final int MAX_UNFLUSHED = 1000;
    private static final int MAX_ATTEMPTS = 10;

    private final Set<Path> unflushed = ConcurrentHashMap.newKeySet();

    interface Creation<T>
    {
        T create()
                throws IOException;
    }

    /**
     * Creates something in a folder that may be missing, and that a cleanup may remove for as long as it is empty.
     */
    <T> T createIn(Path folder, Creation<T> creation)
            throws IOException
    {
        for (int attempt = 1; ; attempt++) {
            try {
                if (attempt > 1) {
                    make(folder);
                }
                return creation.create();
            }
            catch (NoSuchFileException e) {
                if (attempt == MAX_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    void flushLater(Path folder)
            throws IOException
    {
        if (unflushed.add(folder) && unflushed.size() > MAX_UNFLUSHED) {
            flushPending();
        }
    }

    // Synchronized, so that nobody goes on while another thread still flushes a folder that it took from the set.
    synchronized void flushPending()
            throws IOException
    {
        for (Path folder : List.copyOf(unflushed)) {
            unflushed.remove(folder);
            try {
                flush(folder);
            }
            catch (NoSuchFileException _) {
                // Deleted since, with all that was in it.
            }
        }
    }

    // This kind of channel survives an interrupt, which must not cast doubt on a commit that has happened.
    static void flush(Path folder)
            throws IOException
    {
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(folder, READ)) {
            channel.force(true);
        }
    }

    private static void make(Path folder)
            throws IOException
    {
        if (Files.isDirectory(folder)) {
            return;
        }
        Path parent = LocalPaths.parentOf(folder);
        make(parent);
        try {
            Files.createDirectory(folder);
        }
        catch (FileAlreadyExistsException _) {
            // A rival made it. If it is no folder, creating something in it fails next.
        }
        flush(parent);
    }
}
