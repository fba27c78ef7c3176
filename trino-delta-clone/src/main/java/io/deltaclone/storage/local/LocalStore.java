package io.deltaclone.storage.local;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.LinkKind;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.local.LocalFileSystemConfig;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.TrinoException;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_LOCATION_NOT_ALLOWED;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

/**
 * Local disk. A {@code file:} path is the real absolute path, as it is to every other engine; Trino's own local file system
 * would take it as relative to {@code local.location}, which here only bounds what may be reached.
 */
public final class LocalStore
        implements FileStore
{
    private final StoragePath root;
    private final StoragePath realRoot;
    private final LocalFolders folders = new LocalFolders(LocalFolders::flush);

    @Inject
    public LocalStore(LocalFileSystemConfig config)
            throws IOException
    {
        root = StoragePath.parse(config.getLocation().toAbsolutePath().toString());
        realRoot = LocalPaths.resolveLinks(root);
    }

    @Override
    public StoragePath locate(StoragePath path)
    {
        if (!path.authority().isEmpty()) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, "Location '%s' names the host '%s'. Write a local folder with three slashes, like 'local:///folder'".formatted(path, path.authority()));
        }
        if (!path.isLocal()) {
            return root.child(path.path());
        }
        if (!root.contains(path) && !realRoot.contains(path)) {
            throw new TrinoException(DELTA_CLONE_LOCATION_NOT_ALLOWED, "Location %s lies outside %s, the folder that the catalog property local.location names".formatted(path, root));
        }
        return path;
    }

    @Override
    public TrinoInputFile inputFile(StoragePath path, OptionalLong length)
    {
        return new LocalFile(toFile(path), length);
    }

    @Override
    public Optional<StoredFile> find(StoragePath path)
            throws IOException
    {
        return LocalPaths.attributes(toFile(path))
                .filter(attributes -> !attributes.isDirectory())
                .map(attributes -> new StoredFile(path, attributes.size(), attributes.lastModifiedTime().toInstant()));
    }

    @Override
    public Stream<StoredFile> list(StoragePath folder)
    {
        LocalListing listing = LocalListing.below(locate(folder));
        return Streams.stream(listing).onClose(listing::close);
    }

    @Override
    public List<StoredFile> listChildren(StoragePath folder, String firstName)
            throws IOException
    {
        try (LocalListing listing = LocalListing.childrenFrom(locate(folder), firstName)) {
            return ImmutableList.copyOf(listing);
        }
        catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    @Override
    public StagedFile stage(StoragePath path, AggregatedMemoryContext memory)
            throws IOException
    {
        return new LocalStagedFile(folders, toFile(path));
    }

    @Override
    public void copy(TrinoInputFile source, long size, StoragePath target)
            throws IOException
    {
        if (!(source instanceof LocalFile local)) {
            FileStore.super.copy(source, size, target);
            return;
        }
        FileStore.checkSize(source, size, source.length());
        try (FileChannel input = FileChannel.open(local.file()); LocalStagedFile staged = new LocalStagedFile(folders, toFile(target))) {
            staged.publishCopyOf(input, size);
        }
        catch (NoSuchFileException e) {
            throw source.exists() ? e : new FileNotFoundException(source.toString());
        }
    }

    public void link(LinkKind kind, StoragePath source, StoragePath target)
            throws IOException
    {
        if (find(source).isEmpty()) {
            throw new FileNotFoundException(source.toString());
        }
        Path original = toFile(source).toRealPath();
        Path link = toFile(target);
        Path folder = LocalPaths.parentOf(link);
        try {
            folders.createIn(folder, () -> createLink(kind, link, original));
        }
        catch (FileAlreadyExistsException _) {
            // A link to itself would take the place of the only copy.
            if (!folder.toRealPath().resolve(link.getFileName()).equals(original)) {
                replaceByLink(kind, link, original);
            }
        }
        folders.flushLater(folder);
    }

    @Override
    public void delete(Collection<StoragePath> files)
            throws IOException
    {
        for (StoragePath path : files) {
            Path file = toFile(path);
            if (!LocalPaths.isRealFolder(file)) {
                Files.deleteIfExists(file);
            }
        }
    }

    @Override
    public void deleteFolder(StoragePath folder)
            throws IOException
    {
        Files.walkFileTree(toFile(folder), new LocalCleanup(LocalPaths.toFile(root), (_, _) -> true));
    }

    @Override
    public void deleteEmptyFolders(StoragePath folder, Instant cutoff)
            throws IOException
    {
        Files.walkFileTree(toFile(folder), new LocalCleanup(LocalPaths.toFile(root), (file, attributes) ->
                LocalStagedFile.isTemporary(file.getFileName().toString()) && attributes.lastModifiedTime().toInstant().isBefore(cutoff)));
    }

    private Path toFile(StoragePath path)
    {
        return LocalPaths.toFile(locate(path));
    }

    private static void replaceByLink(LinkKind kind, Path link, Path original)
            throws IOException
    {
        Path temporary = createLink(kind, LocalStagedFile.temporaryBeside(link), original);
        try {
            Files.move(temporary, link, ATOMIC_MOVE);
        }
        finally {
            // A rename between two hard links of one file succeeds and leaves both.
            Files.deleteIfExists(temporary);
        }
    }

    private static Path createLink(LinkKind kind, Path link, Path original)
            throws IOException
    {
        return switch (kind) {
            case SYMBOLIC -> Files.createSymbolicLink(link, original);
            case HARD -> Files.createLink(link, original);
        };
    }
}
