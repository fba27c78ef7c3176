package io.deltaclone.storage.object;

import com.google.common.base.Throwables;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Streams;
import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoreChecksum;
import io.deltaclone.storage.StoredFile;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

/**
 * What all object stores share: reading, listing and deleting through Trino's file system, which pages and retries.
 */
public abstract class ObjectStore
        implements FileStore
{
    private static final Pattern BUCKET = Pattern.compile("[\\w.-]+");
    private static final Pattern ABFS_CONTAINER = Pattern.compile("([a-z0-9]+(-[a-z0-9]+)*@)?[a-z0-9-]+\\.dfs\\.[\\w.-]+");
    private static final Pattern WASB_CONTAINER = Pattern.compile("([a-z0-9]+(-[a-z0-9]+)*@)?[a-z0-9-]+\\.blob\\.[\\w.-]+");

    protected final TrinoFileSystem fileSystem;

    protected ObjectStore(TrinoFileSystem fileSystem)
    {
        this.fileSystem = requireNonNull(fileSystem, "fileSystem is null");
    }

    @Override
    public StoragePath locate(StoragePath path)
    {
        return switch (path.canonicalScheme()) {
            case "abfs" -> checkAuthority(path, ABFS_CONTAINER, "container@account.dfs.core.windows.net");
            case "wasb" -> checkAuthority(path, WASB_CONTAINER, "container@account.blob.core.windows.net");
            default -> checkAuthority(path, BUCKET, "bucket");
        };
    }

    @Override
    public TrinoInputFile inputFile(StoragePath path, OptionalLong length)
    {
        Location location = toLocation(path);
        TrinoInputFile file = length.isPresent()
                ? fileSystem.newInputFile(location, length.getAsLong())
                : fileSystem.newInputFile(location);
        return new ObjectFile(new VanishingFile(file, path, fileSystem), this, path);
    }

    /**
     * Whether {@link #copy} asks the store to copy by itself.
     */
    public abstract boolean copiesOnServer(TrinoInputFile source, StoragePath target);

    /**
     * Empty if the store keeps none that can be computed from the file's bytes.
     */
    public abstract Optional<StoreChecksum> checksum(StoragePath path)
            throws IOException;

    /**
     * Asks the store, with the user's own rights.
     *
     * @throws FileNotFoundException if there is no such file
     */
    public abstract Revision revision(StoragePath path)
            throws IOException;

    @Override
    public Optional<StoredFile> find(StoragePath path)
            throws IOException
    {
        if (path.path().isEmpty()) {
            return Optional.empty();
        }
        try {
            TrinoInputFile file = fileSystem.newInputFile(toLocation(path));
            return Optional.of(new StoredFile(path, file.length(), file.lastModified()));
        }
        catch (FileNotFoundException _) {
            return Optional.empty();
        }
        catch (IOException e) {
            throw failure("look up", path, e);
        }
    }

    @Override
    public Stream<StoredFile> list(StoragePath folder)
            throws IOException
    {
        return listFrom(folder, "");
    }

    @Override
    public List<StoredFile> listChildren(StoragePath folder, String firstName)
            throws IOException
    {
        try (Stream<StoredFile> files = listFrom(folder, firstName)) {
            return files.filter(file -> file.path().parent().equals(folder)).toList();
        }
        catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    @Override
    public void delete(Collection<StoragePath> files)
            throws IOException
    {
        try {
            fileSystem.deleteFiles(files.stream().map(this::toLocation).toList());
        }
        catch (IOException e) {
            throw failure(files.size() == 1 ? "delete" : "delete %s files such as".formatted(files.size()), files.iterator().next(), e);
        }
    }

    @Override
    public void deleteFolder(StoragePath folder)
            throws IOException
    {
        try {
            fileSystem.deleteDirectory(toLocation(folder));
        }
        catch (IOException e) {
            throw failure("delete", folder, e);
        }
    }

    /**
     * Names the store's own complaint, which Trino's messages leave out.
     */
    public static IOException failure(String action, StoragePath path, Exception cause)
    {
        Throwable root = Throwables.getRootCause(cause);
        return new IOException("Cannot %s %s: %s".formatted(action, path, requireNonNullElse(root.getMessage(), root.toString())), cause);
    }

    /**
     * Whether the server turned a request down, and did not merely fail at it.
     */
    public static boolean isRefusal(int status)
    {
        return (status >= HTTP_BAD_REQUEST && status < HTTP_INTERNAL_ERROR) || status == HTTP_NOT_IMPLEMENTED;
    }

    protected static String keyPrefix(StoragePath folder)
    {
        return (folder.path() + "/").substring(1);
    }

    protected Location toLocation(StoragePath path)
    {
        return Location.of(locate(path).toString());
    }

    /**
     * Empty for a key that no path can name. One such as {@code t/../x} would otherwise pass for a file outside its folder.
     */
    protected Optional<StoredFile> listed(StoragePath folder, String key, long size, Instant lastModified)
    {
        StoragePath path = folder.child(key.substring(folder.path().length()));
        return path.path().equals("/" + key) ? Optional.of(new StoredFile(path, size, lastModified)) : Optional.empty();
    }

    protected Stream<StoredFile> listFrom(StoragePath folder, String firstName)
            throws IOException
    {
        FileIterator files;
        try {
            files = firstName.isEmpty() ? fileSystem.listFiles(toLocation(folder)) : fileSystem.listFilesStartingFrom(toLocation(folder), firstName);
        }
        catch (IOException e) {
            throw failure("list", folder, e);
        }
        return listing(folder, () -> files.hasNext() ? files.next() : null)
                .map(entry -> listed(folder, entry.location().path(), entry.length(), entry.lastModified()))
                .flatMap(Optional::stream);
    }

    protected interface Cursor<T>
    {
        /**
         * Null at the end.
         */
        @Nullable
        T next()
                throws IOException;
    }

    protected static <T> Stream<T> listing(StoragePath folder, Cursor<T> cursor)
    {
        return Streams.stream(new AbstractIterator<T>()
        {
            @Override
            protected @Nullable T computeNext()
            {
                try {
                    T next = cursor.next();
                    return next == null ? endOfData() : next;
                }
                catch (IOException | RuntimeException e) {
                    throw new UncheckedIOException(failure("list", folder, e));
                }
            }
        });
    }

    private static StoragePath checkAuthority(StoragePath path, Pattern form, String example)
    {
        if (!form.matcher(path.authority()).matches()) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, "Location '%s' is not valid for its store. Write it like '%s://%s/folder'".formatted(path, path.scheme(), example));
        }
        return path;
    }
}
