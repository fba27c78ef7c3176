package io.deltaclone.storage.object;

import com.google.cloud.storage.Blob;
import com.google.cloud.storage.BlobId;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.Storage.BlobListOption;
import com.google.cloud.storage.StorageBatch;
import com.google.cloud.storage.StorageBatchResult;
import com.google.cloud.storage.StorageException;
import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.filesystem.TrinoFileSystem;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * Google Cloud Storage. Trino's file system for it ignores the items of a batch delete that fail, and gives as a file's time that of its
 * metadata, which a change of storage class moves. So listing and deleting go to the client that it uses.
 */
public final class GcsStore
        extends SpoolingStore
{
    private static final int MAX_BATCH_SIZE = 100;

    private final Supplier<Storage> client;

    public GcsStore(TrinoFileSystem fileSystem, Supplier<Storage> client)
    {
        super(fileSystem, Long.MAX_VALUE);
        this.client = client;
    }

    @Override
    public Optional<StoredFile> find(StoragePath path)
            throws IOException
    {
        try {
            return Optional.ofNullable(path.path().isEmpty() ? null : client.get().get(idOf(path)))
                    .map(blob -> new StoredFile(path, blob.getSize(), writtenAt(blob)));
        }
        catch (StorageException e) {
            throw failure("look up", path, e);
        }
    }

    @Override
    public void delete(Collection<StoragePath> files)
            throws IOException
    {
        deleteAll(files.stream().map(this::idOf));
    }

    @Override
    public void deleteFolder(StoragePath folder)
            throws IOException
    {
        try {
            deleteAll(blobs(folder, "").map(Blob::getBlobId));
        }
        catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    @Override
    protected Stream<StoredFile> listFrom(StoragePath folder, String firstName)
            throws IOException
    {
        return blobs(folder, firstName)
                .filter(blob -> !blob.getName().endsWith("/"))
                .flatMap(blob -> listed(folder, blob.getName(), blob.getSize(), writtenAt(blob)).stream());
    }

    private Stream<Blob> blobs(StoragePath folder, String firstName)
            throws IOException
    {
        String prefix = (folder.path() + "/").substring(1);
        Iterator<Blob> blobs;
        try {
            blobs = client.get()
                    .list(locate(folder).authority(), BlobListOption.prefix(prefix), BlobListOption.startOffset(prefix + firstName))
                    .iterateAll()
                    .iterator();
        }
        catch (StorageException e) {
            throw failure("list", folder, e);
        }
        return listing(folder, () -> blobs.hasNext() ? blobs.next() : null);
    }

    private void deleteAll(Stream<BlobId> files)
            throws IOException
    {
        for (Iterator<List<BlobId>> batches = Iterators.partition(files.iterator(), MAX_BATCH_SIZE); batches.hasNext(); ) {
            for (BlobId file : deleteInOneRequest(batches.next())) {
                try {
                    // Unlike an item of a batch, this is retried
                    client.get().delete(file);
                }
                catch (StorageException e) {
                    throw failure("delete", StoragePath.parse("gs://" + file.getBucket()).child(file.getName()), e);
                }
            }
        }
    }

    /**
     * @return those that may still be there
     */
    private List<BlobId> deleteInOneRequest(List<BlobId> files)
    {
        StorageBatch batch = client.get().batch();
        Map<BlobId, StorageBatchResult<Boolean>> results = Maps.toMap(files, batch::delete);
        try {
            batch.submit();
        }
        catch (StorageException _) {
            return files;
        }
        return files.stream().filter(file -> !isGone(requireNonNull(results.get(file)))).toList();
    }

    private static boolean isGone(StorageBatchResult<Boolean> deletion)
    {
        try {
            // False stands for a file that was missing
            return deletion.completed() && deletion.get() != null;
        }
        catch (StorageException _) {
            return false;
        }
    }

    private BlobId idOf(StoragePath file)
    {
        return BlobId.of(locate(file).authority(), file.path().substring(1));
    }

    // An overwrite makes a new object, and nothing else moves this time.
    private static Instant writtenAt(Blob blob)
    {
        return blob.getCreateTimeOffsetDateTime().toInstant();
    }
}
