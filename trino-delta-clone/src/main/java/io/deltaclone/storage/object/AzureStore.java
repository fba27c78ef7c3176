package io.deltaclone.storage.object;

import com.azure.core.http.HttpAuthorization;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.rest.Response;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobHttpHeaders;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.options.BlockBlobCommitBlockListOptions;
import com.azure.storage.blob.options.BlockBlobStageBlockFromUrlOptions;
import com.azure.storage.blob.sas.BlobSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import com.azure.storage.blob.specialized.BlockBlobClient;
import com.google.common.base.Throwables;
import com.google.common.hash.HashCode;
import io.airlift.log.Logger;
import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoreChecksum;
import io.deltaclone.storage.StoredFile;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.azure.AzureFileSystemConfig;
import io.trino.spi.TrinoException;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static com.google.common.base.Strings.nullToEmpty;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.storage.object.ObjectStore.failure;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static java.util.UUID.randomUUID;

/**
 * Azure Storage. Trino's file system for it can't copy and shows no ETag, so both go to the client that it makes for each file.
 */
public final class AzureStore
        extends SpoolingStore
{
    private static final Logger log = Logger.get(AzureStore.class);
    private static final long BLOCK_SIZE = 100L * 1024 * 1024;
    private static final int MD5_BYTES = 16;
    private static final Duration SIGNATURE_LIFETIME = Duration.ofHours(1);

    private final TrinoFileSystem bareFileSystem;
    private final String endpoint;

    /**
     * @param bareFileSystem the Azure file system without the tracing that {@code fileSystem} puts around it
     */
    public AzureStore(TrinoFileSystem fileSystem, TrinoFileSystem bareFileSystem, AzureFileSystemConfig config)
    {
        // Trino's multipart stream numbers its blocks from zero, so two writers of one blob overwrite each other's.
        super(fileSystem, config.isMultipartWriteEnabled() ? config.getWriteBlockSize().toBytes() : Long.MAX_VALUE);
        this.bareFileSystem = bareFileSystem;
        this.endpoint = config.getEndpoint();
    }

    @Override
    public StoragePath locate(StoragePath path)
    {
        String host = super.locate(path).authority();
        if (!host.split("\\.", 3)[2].equals(endpoint)) {
            throw new TrinoException(DELTA_CLONE_INVALID_LOCATION, ("Cannot reach %s: this catalog is for accounts at %s. Correct the "
                    + "location, or use a catalog with another azure.endpoint").formatted(path, endpoint));
        }
        return path;
    }

    @Override
    public Optional<StoredFile> find(StoragePath path)
            throws IOException
    {
        // Azure shows a folder as an empty blob.
        Optional<StoredFile> file = super.find(path);
        if (file.isPresent() && file.get().size() == 0 && fileSystem.directoryExists(toLocation(path)).orElse(false)) {
            return Optional.empty();
        }
        return file;
    }

    @Override
    protected Stream<StoredFile> listFrom(StoragePath folder, String firstName)
            throws IOException
    {
        try {
            return super.listFrom(folder, firstName);
        }
        catch (IOException e) {
            // That is all that Trino's file system says of a missing container
            if (Throwables.getRootCause(e) instanceof IllegalArgumentException cause && cause.getMessage() == null) {
                throw new IOException("Cannot list %s: its container does not exist".formatted(folder), e);
            }
            throw e;
        }
    }

    @Override
    public Revision revision(StoragePath path)
            throws IOException
    {
        BlobProperties properties = lookUp(path).getValue();
        return new Revision(properties.getBlobSize(), properties.getETag());
    }

    @Override
    public Optional<StoreChecksum> checksum(StoragePath path)
            throws IOException
    {
        BlobProperties blob = lookUp(path).getValue();
        boolean copiedHere = blob.getMetadata().keySet().stream().anyMatch(COPY_MARK::equalsIgnoreCase);
        return md5Of(blob).map(md5 -> new StoreChecksum(HashCode.fromBytes(md5), List.of(), copiedHere));
    }

    // Azure computes one only for a blob that is uploaded in one request. For any other it keeps whatever the writer gives
    private static Optional<byte[]> md5Of(BlobProperties blob)
    {
        return Optional.ofNullable(blob.getContentMd5()).filter(md5 -> md5.length == MD5_BYTES);
    }

    // The source's credentials go along with each request, and are for its own account alone.
    @Override
    public boolean copiesOnServer(TrinoInputFile source, StoragePath target)
    {
        return source instanceof ObjectFile file && file.store() instanceof AzureStore && accountOf(file.path()).equals(accountOf(target));
    }

    /**
     * Copies block by block, and then commits the blocks. Azure's plain copy would show its target before that is whole.
     */
    @Override
    protected boolean tryCopyOnServer(ObjectFile source, long size, StoragePath target)
            throws IOException
    {
        AzureStore from = (AzureStore) source.store();
        BlobClient original = from.client(source.path());
        BlockBlobClient copy = client(target).getBlockBlobClient();
        Response<BlobProperties> measured = from.lookUp(source.path());
        FileStore.checkSize(source, size, measured.getValue().getBlobSize());
        try {
            List<String> blocks = new ArrayList<>();
            for (long offset = 0; offset < size; offset += BLOCK_SIZE) {
                // All ids of a blob need one length, and this is that of the client's own uploads
                blocks.add(Base64.getEncoder().encodeToString(randomUUID().toString().getBytes(UTF_8)));
                BlockBlobStageBlockFromUrlOptions block = readOf(original, measured.getRequest(), blocks.getLast())
                        .setSourceRange(new BlobRange(offset, Math.min(BLOCK_SIZE, size - offset)))
                        .setSourceRequestConditions(new BlobRequestConditions().setIfMatch(measured.getValue().getETag()));
                copy.stageBlockFromUrlWithResponse(block, null, Context.NONE);
            }
            BlockBlobCommitBlockListOptions commit = new BlockBlobCommitBlockListOptions(blocks).setMetadata(Map.of(COPY_MARK, "true"));
            md5Of(measured.getValue()).ifPresent(md5 -> commit.setHeaders(new BlobHttpHeaders().setContentMd5(md5)));
            copy.commitBlockListWithResponse(commit, null, Context.NONE);
            return true;
        }
        catch (RuntimeException e) {
            // A rival's commit of the same file discards our blocks, which is a refusal too
            if (e instanceof BlobStorageException reply && isRefusal(reply.getStatusCode())) {
                log.debug("The store refused to copy %s to %s: %s", source.path(), target, reply.getErrorCode());
                return false;
            }
            throw failure("copy %s to".formatted(source.path()), target, e);
        }
    }

    /**
     * The server reads the source as a client would, so it needs the source's own credentials.
     *
     * @param earlier a request for the source, which shows what they are
     */
    private static BlockBlobStageBlockFromUrlOptions readOf(BlobClient source, HttpRequest earlier, String block)
    {
        String authorization = nullToEmpty(earlier.getHeaders().getValue(HttpHeaderName.AUTHORIZATION));
        if (authorization.startsWith("SharedKey ")) {
            String signature = source.generateSas(new BlobServiceSasSignatureValues(
                    OffsetDateTime.now(UTC).plus(SIGNATURE_LIFETIME),
                    new BlobSasPermission().setReadPermission(true)));
            return new BlockBlobStageBlockFromUrlOptions(block, source.getBlobUrl() + "?" + signature);
        }
        // A shared access signature is part of the URL
        BlockBlobStageBlockFromUrlOptions read = new BlockBlobStageBlockFromUrlOptions(block, earlier.getUrl().toString());
        return authorization.startsWith("Bearer ")
                ? read.setSourceAuthorization(new HttpAuthorization("Bearer", authorization.substring("Bearer ".length())))
                : read;
    }

    private static String accountOf(StoragePath path)
    {
        return path.spellings().getFirst().authority().replaceFirst(".*@", "");
    }

    private Response<BlobProperties> lookUp(StoragePath path)
            throws IOException
    {
        BlobClient blob = client(path);
        try {
            return blob.getPropertiesWithResponse(null, null, Context.NONE);
        }
        catch (RuntimeException e) {
            if (e instanceof BlobStorageException reply && BlobErrorCode.BLOB_NOT_FOUND.equals(reply.getErrorCode())) {
                throw new FileNotFoundException(path.toString());
            }
            throw failure("look up", path, e);
        }
    }

    // A second client would have to repeat Trino's choice of credentials and its limits on connections
    private BlobClient client(StoragePath path)
    {
        TrinoInputFile file = bareFileSystem.newInputFile(toLocation(path));
        try {
            Field client = file.getClass().getDeclaredField("blobClient");
            client.setAccessible(true);
            return (BlobClient) client.get(file);
        }
        catch (ReflectiveOperationException e) {
            throw new LinkageError("The trino-filesystem-azure jar is not the one that this plugin was built with", e);
        }
    }
}
