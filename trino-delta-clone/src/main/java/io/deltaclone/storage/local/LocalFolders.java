package io.deltaclone.storage.local;

import com.google.common.util.concurrent.Striped;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;

import static java.nio.file.StandardOpenOption.READ;

/**
 * Makes folders, and makes changes to them durable. Copies and links come by the million, so they share flushes.
 */
final class LocalFolders
{
    private static final int MAX_UNFLUSHED = 1000;
    private static final int MAX_ATTEMPTS = 10;

    private final Flusher flusher;
    private final Set<Path> unflushed = ConcurrentHashMap.newKeySet();
    // For each folder, the flush that has not begun yet: whether it has succeeded.
    private final Map<Path, AtomicBoolean> nextFlushes = new ConcurrentHashMap<>();
    private final Striped<Lock> flushLocks = Striped.lazyWeakLock(1024);

    LocalFolders(Flusher flusher)
    {
        this.flusher = flusher;
    }

    interface Flusher
    {
        void flush(Path folder)
                throws IOException;
    }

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

    /**
     * For a change that another node may commit. All who arrive while the folder is being flushed share the next flush.
     */
    void flushTogether(Path folder)
            throws IOException
    {
        AtomicBoolean flushed = nextFlushes.computeIfAbsent(folder, _ -> new AtomicBoolean());
        Lock lock = flushLocks.get(folder);
        lock.lock();
        try {
            if (!flushed.get()) {
                nextFlushes.remove(folder, flushed);
                flusher.flush(folder);
                flushed.set(true);
            }
        }
        finally {
            lock.unlock();
        }
    }

    /**
     * For a change that this node commits: the folder is flushed once, before the next exclusive write.
     */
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
            // Taken out first, so that a change made during the flush puts it back.
            unflushed.remove(folder);
            try {
                flusher.flush(folder);
            }
            catch (NoSuchFileException _) {
                // Deleted since, with all that was in it.
            }
            catch (IOException | RuntimeException e) {
                unflushed.add(folder);
                throw e;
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
