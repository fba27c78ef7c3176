package io.deltaclone.storage.local;

import io.airlift.log.Logger;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.StagedFile;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.UUID.randomUUID;

/**
 * Written under a hidden name beside its target. A rename then replaces the target; a hard link takes the name only if it is free.
 */
final class LocalStagedFile
        implements StagedFile
{
    private static final Logger log = Logger.get(LocalStagedFile.class);
    private static final String TEMPORARY_PREFIX = ".delta-clone-staged-";
    private static final int BUFFER_SIZE = 64 * 1024;

    private final LocalFolders folders;
    private final Path target;
    private final Path folder;
    private final Path temporary;
    private final FileChannel channel;
    private final EarlyFlush earlyFlush;
    private final OutputStream output;

    LocalStagedFile(LocalFolders folders, Path target)
            throws IOException
    {
        this.folders = folders;
        this.target = target;
        this.folder = LocalPaths.parentOf(target);
        this.temporary = temporaryBeside(target);
        this.channel = folders.createIn(folder, () -> FileChannel.open(temporary, CREATE_NEW, WRITE));
        this.earlyFlush = new EarlyFlush(channel);
        this.output = new BufferedOutputStream(earlyFlush, BUFFER_SIZE)
        {
            @Override
            public void close() {}
        };
    }

    static Path temporaryBeside(Path target)
    {
        return target.resolveSibling(TEMPORARY_PREFIX + randomUUID());
    }

    static boolean isTemporary(String name)
    {
        return name.startsWith(TEMPORARY_PREFIX);
    }

    @Override
    public OutputStream output()
    {
        return output;
    }

    @Override
    public void publish()
            throws IOException
    {
        replaceTarget();
        LocalFolders.flush(folder);
    }

    /**
     * Has the operating system fill the file, by sharing blocks where it can, and publishes it.
     */
    void publishCopyOf(FileChannel source, long size)
            throws IOException
    {
        for (long position = 0; position < size; ) {
            long copied = source.transferTo(position, size - position, channel);
            if (copied == 0) {
                throw new EOFException("The source of %s shrank while it was copied".formatted(target));
            }
            position += copied;
        }
        replaceTarget();
        folders.flushTogether(folder);
    }

    @Override
    public boolean publishIfAbsent()
            throws IOException
    {
        finishWriting();
        folders.flushPending();
        try {
            Files.createLink(target, temporary);
        }
        catch (IOException e) {
            // Over NFS a link can be made and still be reported as failed.
            if (!isLinked(e)) {
                if (e instanceof FileAlreadyExistsException) {
                    return false;
                }
                throw new IOException("Cannot create %s by a hard link, which exclusive writes on local disk need: %s".formatted(target, e), e);
            }
        }
        try {
            LocalFolders.flush(folder);
        }
        catch (IOException e) {
            throw new OutcomeUnknownException("%s was created, but may not have reached the disk".formatted(target), e);
        }
        return true;
    }

    // Never fails: after a commit, a failure here would be taken for the commit's.
    @Override
    public void close()
    {
        try (channel) {
            Files.deleteIfExists(temporary);
        }
        catch (IOException e) {
            log.warn(e, "Cannot delete the temporary file %s", temporary);
        }
    }

    private void replaceTarget()
            throws IOException
    {
        finishWriting();
        Files.move(temporary, target, ATOMIC_MOVE);
    }

    // Closing keeps later writes from reaching a file that readers already see.
    private void finishWriting()
            throws IOException
    {
        output.flush();
        earlyFlush.await();
        channel.force(true);
        channel.close();
    }

    private boolean isLinked(IOException failure)
            throws OutcomeUnknownException
    {
        try {
            Optional<Object> ours = LocalPaths.attributes(temporary, NOFOLLOW_LINKS).map(BasicFileAttributes::fileKey);
            return ours.isPresent() && ours.equals(LocalPaths.attributes(target, NOFOLLOW_LINKS).map(BasicFileAttributes::fileKey));
        }
        catch (IOException e) {
            e.addSuppressed(failure);
            throw new OutcomeUnknownException("Cannot tell whether %s was created".formatted(target), e);
        }
    }
}
