package io.deltaclone.storage.object;

import com.google.cloud.storage.Blob;
import com.google.cloud.storage.BlobId;
import com.google.cloud.storage.BlobInfo;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.Storage.BlobListOption;
import com.google.cloud.storage.Storage.CopyRequest;
import com.google.cloud.storage.StorageBatch;
import com.google.cloud.storage.StorageBatchResult;
import com.google.cloud.storage.StorageException;
import com.google.cloud.storage.StorageOptions;
import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import com.google.common.primitives.Ints;
import io.airlift.log.Logger;
import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoreChecksum;
import io.deltaclone.storage.StoredFile;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Base64;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.storage.object.ObjectStore.failure;
import static java.util.Objects.requireNonNull;

/**
 * Google Cloud Storage. Trino's file system for it ignores the items of a batch delete that fail, and gives as a file's time that of its
 * metadata, which a change of storage class moves. So listing, deleting and copying go to the client that it uses.
 */
public final class GcsStore
        extends SpoolingStore
{
    private static final Logger log = Logger.get(GcsStore.class);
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
        return lookUp(path).map(blob -> new StoredFile(path, blob.getSize(), writtenAt(blob)));
    }

    @Override
    public Revision revision(StoragePath path)
            throws IOException
    {
        Blob blob = existing(path);
        return new Revision(blob.getSize(), blob.getGeneration().toString());
    }

    @Override
    public Optional<StoreChecksum> checksum(StoragePath path)
            throws IOException
    {
        Blob blob = existing(path);
        boolean copiedHere = blob.getMetadata() != null && blob.getMetadata().containsKey(COPY_MARK);
        // It is withheld for an object under a customer's key
        return Optional.ofNullable(blob.getCrc32c())
                .map(text -> HashCode.fromInt(Ints.fromByteArray(Base64.getDecoder().decode(text))))
                .map(crc -> new StoreChecksum(crc, List.of(), copiedHere));
    }

    // One request reads and writes, so one principal has to be the right one for both sides.
    @Override
    public boolean copiesOnServer(TrinoInputFile source, StoragePath target)
    {
        return source instanceof ObjectFile file && file.store() instanceof GcsStore from && isSamePrincipal(from);
    }

    @Override
    protected boolean tryCopyOnServer(ObjectFile source, long size, StoragePath target)
            throws IOException
    {
        Blob original = existing(source.path());
        FileStore.checkSize(source, size, original.getSize());
        try {
            // The source's id names the generation that was measured. A target with any metadata takes over none of the source's
            BlobInfo copy = BlobInfo.newBuilder(idOf(target))
                    .setContentType("application/octet-stream")
                    .setMetadata(Map.of(COPY_MARK, "true"))
                    .build();
            client.get().copy(CopyRequest.newBuilder().setSource(original.getBlobId()).setTarget(copy).build()).getResult();
            return true;
        }
        catch (StorageException e) {
            if (!isRefusal(e.getCode())) {
                throw failure("copy %s to".formatted(source.path()), target, e);
            }
            log.debug("The store refused to copy %s to %s: %s", source.path(), target, e.getMessage());
            return false;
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

    private boolean isSamePrincipal(GcsStore other)
    {
        StorageOptions ours = client.get().getOptions();
        StorageOptions theirs = other.client.get().getOptions();
        return ours.getHost().equals(theirs.getHost()) && ours.getCredentials().equals(theirs.getCredentials());
    }

    private Optional<Blob> lookUp(StoragePath path)
            throws IOException
    {
        try {
            return Optional.ofNullable(path.path().isEmpty() ? null : client.get().get(idOf(path)));
        }
        catch (StorageException e) {
            throw failure("look up", path, e);
        }
    }

    private Blob existing(StoragePath path)
            throws IOException
    {
        return lookUp(path).orElseThrow(() -> new FileNotFoundException(path.toString()));
    }

    private Stream<Blob> blobs(StoragePath folder, String firstName)
            throws IOException
    {
        String prefix = keyPrefix(folder);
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
