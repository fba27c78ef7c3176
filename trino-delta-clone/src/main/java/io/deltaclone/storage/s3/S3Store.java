package io.deltaclone.storage.s3;

import io.deltaclone.storage.ForwardingInputFile;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoreChecksum;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.object.ObjectStore;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.IdentityProvider;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * S3 and compatible stores.
 */
public final class S3Store
        extends ObjectStore
{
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
    public TrinoInputFile inputFile(StoragePath path, OptionalLong length)
    {
        return new S3File(super.inputFile(path, length), () -> key(path));
    }

    // With a delimiter, so that a log's subfolders, which can be as large as the log, are not paged through.
    @Override
    public List<StoredFile> listChildren(StoragePath folder, String firstName)
            throws IOException
    {
        S3Access access = key(folder).access();
        String prefix = (folder.path() + "/").substring(1);
        // The bound is exclusive, so it starts a little early.
        String startAfter = firstName.isEmpty() ? null : prefix + firstName.substring(0, firstName.offsetByCodePoints(firstName.length(), -1));
        try {
            return access.client().listObjectsV2Paginator(request -> request
                            .overrideConfiguration(access::sign).requestPayer(access.payer())
                            .bucket(folder.authority()).prefix(prefix).delimiter("/").startAfter(startAfter))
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
    public StagedFile stage(StoragePath path, AggregatedMemoryContext memory)
    {
        return new S3StagedFile(key(path), probe, uploadExecutor, memory);
    }

    @Override
    public void copy(TrinoInputFile source, long size, StoragePath target)
            throws IOException
    {
        if (!(source instanceof S3File file) || !serverSideCopy.tryCopy(file.key.get(), source, size, key(target))) {
            super.copy(source, size, target);
        }
    }

    public boolean tryCopyUnchanged(TrinoInputFile source, long size, Instant since, StoragePath target)
            throws IOException
    {
        return source instanceof S3File file && serverSideCopy.tryCopyUnchanged(file.key.get(), size, since, key(target));
    }

    public boolean copiesOnServer(TrinoInputFile source, StoragePath target)
    {
        try {
            return source instanceof S3File file && key(target).access().isSamePrincipal(file.key.get().access());
        }
        catch (SdkException _) {
            // The copy itself will say what is wrong with the credentials
            return false;
        }
    }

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

    private S3Key key(StoragePath path)
    {
        return new S3Key(S3Access.of(bareFileSystem, toLocation(path)), path);
    }

    /**
     * Carries its own catalog's access to the store that copies it.
     */
    private static final class S3File
            extends ForwardingInputFile
    {
        private final Supplier<S3Key> key;

        S3File(TrinoInputFile delegate, Supplier<S3Key> key)
        {
            super(delegate);
            this.key = key;
        }
    }
}
