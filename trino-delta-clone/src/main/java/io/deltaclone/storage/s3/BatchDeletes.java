package io.deltaclone.storage.s3;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.function.CheckedRunnable;
import io.deltaclone.error.Failures;

import java.io.IOException;
import java.time.Duration;
import java.util.regex.Pattern;

/**
 * S3 can answer a batch delete with status 200 and throttle some of its keys. The client retries no such reply.
 */
final class BatchDeletes
{
    // Trino's file system gives the keys' error codes only in its message
    private static final Pattern PASSING_ERROR = Pattern.compile("[=(](SlowDown|InternalError|ServiceUnavailable)[,)}]");
    private static final RetryPolicy<Object> POLICY = RetryPolicy.builder()
            .handleIf(failure -> PASSING_ERROR.matcher(Failures.rootReason(failure)).find())
            .withBackoff(Duration.ofMillis(100), Duration.ofSeconds(5))
            .withJitter(0.5)
            .withMaxAttempts(8)
            .build();

    private BatchDeletes() {}

    static void retry(CheckedRunnable delete)
            throws IOException
    {
        try {
            Failsafe.with(POLICY).run(delete);
        }
        catch (FailsafeException e) {
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
        }
    }
}
