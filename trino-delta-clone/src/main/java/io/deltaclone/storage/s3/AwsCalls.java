package io.deltaclone.storage.s3;

import io.deltaclone.storage.object.ObjectStore;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.exception.SdkServiceException;

import java.util.Objects;
import java.util.function.Supplier;

/**
 * What a failed call of the AWS SDK says about its effect.
 */
public final class AwsCalls
{
    private AwsCalls() {}

    /**
     * Whether the server turned the last attempt down, and did not merely fail at it.
     */
    public static boolean isRefusal(SdkException failure)
    {
        return ObjectStore.isRefusal(status(failure));
    }

    /**
     * Whether the call surely changed nothing. After a retry that is open: the earlier attempt may have got through, or still may.
     */
    public static boolean hadNoEffect(SdkException failure)
    {
        return isRefusal(failure) && Objects.equals(failure.numAttempts(), 1);
    }

    /**
     * Runs a call that settles or undoes an earlier one. The SDK sends nothing from an interrupted thread.
     */
    public static <T> T despiteInterrupt(Supplier<T> call)
    {
        boolean interrupted = Thread.interrupted();
        try {
            return call.get();
        }
        finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /**
     * Zero if there was no reply.
     */
    static int status(SdkException failure)
    {
        return failure instanceof SdkServiceException reply ? reply.statusCode() : 0;
    }
}
