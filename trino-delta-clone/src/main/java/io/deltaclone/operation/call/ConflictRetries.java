package io.deltaclone.operation.call;

import io.deltaclone.error.Failures;
import io.trino.spi.TrinoException;

import java.util.function.Supplier;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * For work that plans anew when another writer gets in first.
 */
public final class ConflictRetries
{
    private static final int MAX_ATTEMPTS = 20;

    private ConflictRetries() {}

    public static <T> T get(Supplier<T> work)
    {
        for (int attempt = 1; ; attempt++) {
            try {
                return work.get();
            }
            catch (TrinoException e) {
                if (attempt == MAX_ATTEMPTS || !Failures.hasCode(e, TRANSACTION_CONFLICT)) {
                    throw e;
                }
            }
        }
    }

    public static void run(Runnable work)
    {
        get(() -> {
            work.run();
            return true;
        });
    }
}
