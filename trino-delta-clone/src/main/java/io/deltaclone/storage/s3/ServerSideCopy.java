package io.deltaclone.storage.s3;

import io.airlift.log.Logger;
import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.object.ObjectStore;
import io.deltaclone.storage.s3.S3Key.Condition;
import io.trino.filesystem.TrinoInputFile;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

import static java.util.UUID.randomUUID;

/**
 * Copies within S3 without a byte passing through Trino.
 */
final class ServerSideCopy
{
    private static final Logger log = Logger.get(ServerSideCopy.class);
    private static final long MAX_PARTS = 10_000;
    private static final long PREFERRED_PART_SIZE = 512L * 1024 * 1024;

    private final long multipartThreshold;

    ServerSideCopy(long multipartThreshold)
    {
        this.multipartThreshold = multipartThreshold;
    }

    /**
     * @return false if nothing was copied because the bytes have to be streamed
     */
    boolean tryCopy(S3Key source, TrinoInputFile sourceFile, long size, S3Key target)
            throws IOException
    {
        try {
            // One request reads and writes, so one principal has to be the right one for both sides.
            if (!target.access().isSamePrincipal(source.access())) {
                return false;
            }
            HeadObjectResponse object = source.head().orElseThrow(() -> new FileNotFoundException(source.path().toString()));
            FileStore.checkSize(sourceFile, size, object.contentLength());
            if (size > multipartThreshold) {
                copyInParts(source, object.eTag(), size, target);
            }
            else {
                target.copy(source, request -> request.copySourceIfMatch(object.eTag()));
            }
            return true;
        }
        catch (SdkException e) {
            checkRefused(source, target, e);
            return false;
        }
    }

    /**
     * @return false if nothing was copied, whatever the reason: {@link #tryCopy} finds it out
     */
    boolean tryCopyUnchanged(S3Key source, long size, Instant since, S3Key target)
            throws IOException
    {
        try {
            if (size > multipartThreshold || !target.access().isSamePrincipal(source.access())) {
                return false;
            }
            target.copy(source, request -> request.copySourceIfUnmodifiedSince(since));
            return true;
        }
        catch (SdkException e) {
            checkRefused(source, target, e);
            return false;
        }
    }

    private static void checkRefused(S3Key source, S3Key target, SdkException failure)
            throws IOException
    {
        if (!AwsCalls.isRefusal(failure)) {
            throw ObjectStore.failure("copy %s to".formatted(source.path()), target.path(), failure);
        }
        log.debug("The store refused to copy %s to %s: %s", source.path(), target.path(), failure.getMessage());
    }

    private void copyInParts(S3Key source, String sourceTag, long size, S3Key target)
    {
        long partSize = Math.max(Math.min(multipartThreshold, PREFERRED_PART_SIZE), Math.ceilDiv(size, MAX_PARTS));
        UUID write = randomUUID();
        String upload = target.startUpload(write);
        try {
            List<CompletedPart> parts = new ArrayList<>();
            for (long offset = 0; offset < size; offset += partSize) {
                parts.add(target.copyPart(upload, parts.size() + 1, source, sourceTag, offset, Math.min(partSize, size - offset)));
            }
            target.completeUpload(upload, parts, Condition.NONE);
        }
        catch (SdkException e) {
            target.abortUpload(upload);
            // A retried completion finds its upload gone.
            if (!target.isFrom(write).orElse(false)) {
                throw e;
            }
        }
    }
}
