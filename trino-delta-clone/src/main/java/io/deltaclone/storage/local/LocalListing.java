package io.deltaclone.storage.local;

import com.google.common.collect.AbstractIterator;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.Optional;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

/**
 * Lists files with one folder open at a time. Unlike {@link Files#walk}, it goes on when a file or folder vanishes under it.
 * Files still being staged are left out, as they are on an object store.
 */
final class LocalListing
        extends AbstractIterator<StoredFile>
        implements Closeable
{
    private final Deque<StoragePath> pending = new ArrayDeque<>();
    private final boolean recursive;
    private final String firstName;

    private StoragePath folder;
    private @Nullable DirectoryStream<Path> open;
    private Iterator<Path> entries = Collections.emptyIterator();

    private LocalListing(StoragePath folder, boolean recursive, String firstName)
    {
        this.folder = folder;
        this.recursive = recursive;
        this.firstName = firstName;
        pending.add(folder);
    }

    static LocalListing below(StoragePath folder)
    {
        return new LocalListing(folder, true, "");
    }

    static LocalListing childrenFrom(StoragePath folder, String firstName)
    {
        return new LocalListing(folder, false, firstName);
    }

    @Override
    protected @Nullable StoredFile computeNext()
    {
        try {
            while (entries.hasNext() || !pending.isEmpty()) {
                if (!entries.hasNext()) {
                    enter(pending.pop());
                    continue;
                }
                Optional<StoredFile> file = visit(entries.next());
                if (file.isPresent()) {
                    return file.get();
                }
            }
            return endOfData();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        catch (DirectoryIteratorException e) {
            throw new UncheckedIOException(e.getCause());
        }
    }

    @Override
    public void close()
    {
        try {
            if (open != null) {
                open.close();
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void enter(StoragePath next)
            throws IOException
    {
        close();
        folder = next;
        try {
            open = Files.newDirectoryStream(LocalPaths.toFile(next));
            entries = open.iterator();
        }
        catch (NoSuchFileException | NotDirectoryException _) {
            entries = Collections.emptyIterator();
        }
    }

    private Optional<StoredFile> visit(Path entry)
            throws IOException
    {
        String name = entry.getFileName().toString();
        if (name.compareTo(firstName) < 0 || LocalStagedFile.isTemporary(name)) {
            return Optional.empty();
        }
        Optional<BasicFileAttributes> found = LocalPaths.attributes(entry, NOFOLLOW_LINKS);
        if (found.isEmpty()) {
            return Optional.empty();
        }
        BasicFileAttributes attributes = found.get();
        if (attributes.isDirectory()) {
            if (recursive) {
                pending.push(folder.child(name));
            }
            return Optional.empty();
        }
        // A link has the size that a reader gets, but its own age: a new link to an old file is not ripe for a vacuum.
        long size = attributes.isSymbolicLink() && Files.isRegularFile(entry) ? entry.toFile().length() : attributes.size();
        return Optional.of(new StoredFile(folder.child(name), size, attributes.lastModifiedTime().toInstant()));
    }
}
