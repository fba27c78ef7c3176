package io.deltaclone.storage.local;

import com.google.common.util.concurrent.Uninterruptibles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestLocalFolders
{
    private static final Path FOLDER = Path.of("folder");

    @Test
    void folderStaysPendingUntilItIsFlushed()
            throws IOException
    {
        AtomicInteger attempts = new AtomicInteger();
        LocalFolders folders = new LocalFolders(_ -> {
            if (attempts.incrementAndGet() == 1) {
                throw new IOException("disk failure");
            }
        });
        folders.flushLater(FOLDER);
        assertThatThrownBy(folders::flushPending).hasMessage("disk failure");
        folders.flushPending();
        folders.flushPending();
        assertThat(attempts).hasValue(2);
    }

    @Test
    void copyIsFlushedWithoutAnyCommitOnItsNode(@TempDir Path disk)
            throws IOException
    {
        List<Path> flushed = new ArrayList<>();
        try (FileChannel source = FileChannel.open(Files.writeString(disk.resolve("source"), "data"));
                LocalStagedFile copy = new LocalStagedFile(new LocalFolders(flushed::add), disk.resolve("clone/file"))) {
            copy.publishCopyOf(source, 4);
        }
        assertThat(flushed).containsExactly(disk.resolve("clone"));
    }

    @Test
    void changesDuringOneFlushShareTheNext()
            throws InterruptedException
    {
        AtomicInteger flushes = new AtomicInteger();
        CountDownLatch release = new CountDownLatch(1);
        LocalFolders folders = new LocalFolders(_ -> {
            flushes.incrementAndGet();
            Uninterruptibles.awaitUninterruptibly(release);
        });
        List<Thread> copiers = new ArrayList<>();
        for (int started = 0; started < 5; started++) {
            Thread copier = Thread.ofPlatform().daemon().start(new FutureTask<>(() -> {
                folders.flushTogether(FOLDER);
                return null;
            }));
            copiers.add(copier);
            while (copier.isAlive() && copier.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
        }
        release.countDown();
        for (Thread copier : copiers) {
            copier.join();
        }
        assertThat(flushes).hasValue(2);
    }
}
