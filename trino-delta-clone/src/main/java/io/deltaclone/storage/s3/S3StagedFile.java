package io.deltaclone.storage.s3;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.object.ObjectStore;
import io.deltaclone.storage.s3.S3Key.Condition;
import io.trino.memory.context.AggregatedMemoryContext;
import software.amazon.awssdk.core.exception.SdkException;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executor;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_PRECON_FAILED;
import static java.util.UUID.randomUUID;

final class S3StagedFile
        implements StagedFile
{
    // S3 answers 409 while a rival's conditional write is under way. The SDK does not retry that.
    private static final RetryPolicy<Object> AWAIT_RIVAL = RetryPolicy.builder()
            .handleIf(failure -> failure instanceof SdkException reply && isConflict(reply))
            .withBackoff(Duration.ofMillis(50), Duration.ofSeconds(2))
            .withJitter(0.5)
            .withMaxAttempts(8)
            .build();

    private final UUID write = randomUUID();
    private final S3Key key;
    private final ConditionProbe probe;
    private final S3Upload upload;

    S3StagedFile(S3Key key, ConditionProbe probe, Executor executor, AggregatedMemoryContext memory)
    {
        this.key = key;
        this.probe = probe;
        this.upload = new S3Upload(key, write, executor, memory.newLocalMemoryContext(S3StagedFile.class.getSimpleName()));
    }

    @Override
    public OutputStream output()
    {
        return upload;
    }

    @Override
    public void publish()
            throws IOException
    {
        upload.finishWriting();
        try {
            upload.complete(Condition.NONE);
        }
        catch (SdkException e) {
            // A retried completion finds its upload gone.
            if (!isOursAfter(e).orElse(false)) {
                throw ObjectStore.failure("write", key.path(), e);
            }
        }
    }

    @Override
    public boolean publishIfAbsent()
            throws IOException
    {
        upload.finishWriting();
        probe.checkConditionHolds(key, upload.isMultipart());
        try {
            if (upload.isMultipart()) {
                upload.complete(Condition.IF_ABSENT);
            }
            else {
                Failsafe.with(AWAIT_RIVAL).run(() -> upload.complete(Condition.IF_ABSENT));
            }
            return true;
        }
        catch (SdkException e) {
            // Whichever object is there settles it: no attempt of ours that is still on its way can replace it.
            Optional<Boolean> ours = isOursAfter(e);
            if (ours.isPresent()) {
                return ours.get();
            }
            if (!AwsCalls.hadNoEffect(e)) {
                throw new OutcomeUnknownException("Cannot tell whether %s was created: %s".formatted(key.path(), e.getMessage()), e);
            }
            // A conflict ends a multipart upload, and its parts are no longer here to be sent again
            if (AwsCalls.status(e) == HTTP_PRECON_FAILED || (upload.isMultipart() && isConflict(e))) {
                return false;
            }
            throw ObjectStore.failure("write", key.path(), e);
        }
    }

    @Override
    public void close()
    {
        upload.release();
    }

    private static boolean isConflict(SdkException failure)
    {
        return AwsCalls.status(failure) == HTTP_CONFLICT && AwsCalls.hadNoEffect(failure);
    }

    /**
     * Empty if no object is there, or none can be seen.
     */
    private Optional<Boolean> isOursAfter(SdkException failure)
    {
        try {
            return AwsCalls.despiteInterrupt(() -> key.isFrom(write));
        }
        catch (SdkException e) {
            failure.addSuppressed(e);
            return Optional.empty();
        }
    }
}
