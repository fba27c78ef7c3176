package io.deltaclone.storage.s3;

import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoreChecksum;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.object.ObjectFile;
import io.deltaclone.storage.object.ObjectStore;
import io.deltaclone.storage.object.Revision;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.IdentityProvider;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;

import static io.deltaclone.storage.object.ObjectStore.failure;

/**
 * S3 and compatible stores.
 */
public final class S3Store
        extends ObjectStore
{
    // A listing takes longer the more it shows
    private static final int FEW_FILES = 200;

    private final TrinoFileSystem bareFileSystem;
    private final ConditionProbe probe;
    private final ServerSideCopy serverSideCopy;
    private final Executor uploadExecutor;

    /**
     * @param bareFileSystem the S3 file system without the tracing and caching that {@code fileSystem} puts around it
     */
    S3Store(TrinoFileSystem fileSystem, TrinoFileSystem bareFileSystem, ConditionProbe probe, ServerSideCopy serverSideCopy, Executor uploadExecutor)
    {
        super(fileSystem);
        this.bareFileSystem = bareFileSystem;
        this.probe = probe;
        this.serverSideCopy = serverSideCopy;
        this.uploadExecutor = uploadExecutor;
    }

    public IdentityProvider<? extends AwsCredentialsIdentity> credentials(StoragePath path)
    {
        return key(path).access().credentials();
    }

    @Override
    public Revision revision(StoragePath path)
            throws IOException
    {
        try {
            HeadObjectResponse object = key(path).head().orElseThrow(() -> new FileNotFoundException(path.toString()));
            // The ETag alone comes back when a damaged file gets its old content again
            return new Revision(object.contentLength(), object.eTag() + object.lastModified());
        }
        catch (SdkException e) {
            throw failure("look up", path, e);
        }
    }

    // With a delimiter, so that a log's subfolders, which can be as large as the log, are not paged through.
    @Override
    public List<StoredFile> listChildren(StoragePath folder, String firstName)
            throws IOException
    {
        String prefix = keyPrefix(folder);
        // The bound is exclusive, so it starts a little early.
        String startAfter = firstName.isEmpty() ? null : prefix + firstName.substring(0, firstName.offsetByCodePoints(firstName.length(), -1));
        try {
            return key(folder).access().client().listObjectsV2Paginator(childrenOf(folder).startAfter(startAfter).build())
                    .contents().stream()
                    .filter(object -> object.key().compareTo(prefix + firstName) >= 0)
                    .flatMap(object -> listed(folder, object.key(), object.size(), object.lastModified()).stream())
                    .toList();
        }
        catch (SdkException e) {
            throw failure("list", folder, e);
        }
    }

    @Override
    public Optional<List<StoredFile>> listChildrenIfFew(StoragePath folder)
            throws IOException
    {
        try {
            ListObjectsV2Response page = key(folder).access().client().listObjectsV2(childrenOf(folder).maxKeys(FEW_FILES).build());
            return Optional.of(page).filter(found -> !Boolean.TRUE.equals(found.isTruncated())).map(found -> found.contents().stream()
                    .flatMap(object -> listed(folder, object.key(), object.size(), object.lastModified()).stream())
                    .toList());
        }
        catch (SdkException e) {
            throw failure("list", folder, e);
        }
    }

    private ListObjectsV2Request.Builder childrenOf(StoragePath folder)
    {
        S3Access access = key(folder).access();
        return ListObjectsV2Request.builder()
                .overrideConfiguration(access::sign).requestPayer(access.payer())
                .bucket(folder.authority()).prefix(keyPrefix(folder)).delimiter("/");
    }

    @Override
    public StagedFile stage(StoragePath path, AggregatedMemoryContext memory)
    {
        return new S3StagedFile(key(path), probe, uploadExecutor, memory);
    }

    @Override
    public void copy(TrinoInputFile source, long size, StoragePath target)
            throws IOException
    {
        Optional<S3Key> original = keyOf(source);
        if (original.isEmpty() || !serverSideCopy.tryCopy(original.get(), source, size, key(target))) {
            super.copy(source, size, target);
        }
    }

    public boolean tryCopyUnchanged(TrinoInputFile source, long size, Instant since, StoragePath target)
            throws IOException
    {
        Optional<S3Key> original = keyOf(source);
        return original.isPresent() && serverSideCopy.tryCopyUnchanged(original.get(), size, since, key(target));
    }

    @Override
    public void delete(Collection<StoragePath> files)
            throws IOException
    {
        BatchDeletes.retry(() -> super.delete(files));
    }

    @Override
    public void deleteFolder(StoragePath folder)
            throws IOException
    {
        BatchDeletes.retry(() -> super.deleteFolder(folder));
    }

    @Override
    public boolean copiesOnServer(TrinoInputFile source, StoragePath target)
    {
        try {
            return keyOf(source).filter(original -> key(target).access().isSamePrincipal(original.access())).isPresent();
        }
        catch (SdkException _) {
            // The copy itself will say what is wrong with the credentials
            return false;
        }
    }

    @Override
    public Optional<StoreChecksum> checksum(StoragePath path)
            throws IOException
    {
        return EntityTags.checksum(key(path));
    }

    @Override
    protected Optional<StoredFile> listed(StoragePath folder, String key, long size, Instant lastModified)
    {
        return super.listed(folder, key, size, lastModified).filter(file -> !ConditionProbe.isProbe(file.path()));
    }

    private static Optional<S3Key> keyOf(TrinoInputFile file)
    {
        return file instanceof ObjectFile object && object.store() instanceof S3Store store
                ? Optional.of(store.key(object.path()))
                : Optional.empty();
    }

    private S3Key key(StoragePath path)
    {
        return new S3Key(S3Access.of(bareFileSystem, toLocation(path)), path);
    }
}
