package io.deltaclone.storage.s3;

import io.airlift.log.Logger;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.object.ObjectStore;
import io.deltaclone.storage.s3.S3Key.Condition;
import io.trino.spi.TrinoException;
import software.amazon.awssdk.core.exception.SdkException;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSAFE_LOG_STORE;
import static java.net.HttpURLConnection.HTTP_NOT_IMPLEMENTED;
import static java.net.HttpURLConnection.HTTP_PRECON_FAILED;
import static java.util.UUID.randomUUID;

/**
 * Finds out whether a bucket honours {@code If-None-Match}: some S3-compatible stores and gateways accept the header
 * and overwrite all the same, which would lose commits. It tries that on an object of its own, beside the file about
 * to be written, so it never writes where we only read. Single and multipart writes are judged apart.
 */
final class ConditionProbe
{
    private static final Logger log = Logger.get(ConditionProbe.class);
    private static final String NAME_PREFIX = ".delta-clone-probe-";

    private record Subject(Optional<URI> endpoint, String bucket, boolean multipart) {}

    // Only a pass is remembered, so that a mended store needs no restart.
    private final Set<Subject> passed = ConcurrentHashMap.newKeySet();

    static boolean isProbe(StoragePath path)
    {
        return path.name().startsWith(NAME_PREFIX);
    }

    void checkConditionHolds(S3Key target, boolean multipart)
            throws IOException
    {
        Subject subject = new Subject(target.access().endpoint(), target.path().authority(), multipart);
        if (passed.contains(subject)) {
            return;
        }
        S3Key probe = new S3Key(target.access(), target.path().parent().child(NAME_PREFIX + randomUUID()));
        try {
            findFault(probe, multipart).ifPresent(fault -> {
                throw new TrinoException(
                        DELTA_CLONE_UNSAFE_LOG_STORE,
                        "Cannot write %s safely: its store %s, so racing writers could overwrite each other. For tables there, set delta.clone.log-store=dynamodb".formatted(target.path(), fault));
            });
            passed.add(subject);
        }
        catch (SdkException e) {
            throw ObjectStore.failure("write", target.path(), e);
        }
        finally {
            delete(probe);
        }
    }

    private static Optional<String> findFault(S3Key probe, boolean multipart)
    {
        PartBuffer content = new PartBuffer();
        content.write(new byte[1], 0, 1);
        UUID first = randomUUID();
        write(probe, first, content, multipart, Condition.NONE);
        try {
            write(probe, randomUUID(), content, multipart, Condition.IF_ABSENT);
            return Optional.of("ignores If-None-Match on " + (multipart ? "CompleteMultipartUpload" : "PutObject"));
        }
        catch (SdkException e) {
            if (AwsCalls.status(e) == HTTP_NOT_IMPLEMENTED) {
                return Optional.of("does not implement If-None-Match");
            }
            if (AwsCalls.status(e) != HTTP_PRECON_FAILED) {
                throw e;
            }
        }
        return probe.isFrom(first).orElse(false) ? Optional.empty() : Optional.of("does not keep an object's metadata, which tells writers apart");
    }

    private static void write(S3Key probe, UUID write, PartBuffer content, boolean multipart, Condition condition)
    {
        if (!multipart) {
            probe.put(write, content, condition);
            return;
        }
        String upload = probe.startUpload(write);
        try {
            probe.completeUpload(upload, List.of(probe.uploadPart(upload, 1, content)), condition);
        }
        catch (SdkException e) {
            probe.abortUpload(upload);
            if (!probe.isFrom(write).orElse(false)) {
                throw e;
            }
        }
    }

    private static void delete(S3Key probe)
    {
        try {
            probe.delete();
        }
        catch (SdkException e) {
            log.warn("Cannot delete %s: %s", probe.path(), e.getMessage());
        }
    }
}
