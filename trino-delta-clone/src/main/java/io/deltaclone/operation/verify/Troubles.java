package io.deltaclone.operation.verify;

import io.airlift.log.Logger;
import io.deltaclone.error.Failures;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Lets work go on past a place that can't be read, as after a disaster some can't, and remembers the first reason. Thread-safe.
 */
final class Troubles
{
    private static final Logger log = Logger.get(Troubles.class);

    private final AtomicReference<@Nullable String> first = new AtomicReference<>();

    interface Read<T>
    {
        T get()
                throws IOException;
    }

    <T> Optional<T> attempt(Object subject, Read<T> read)
    {
        try {
            return Optional.of(read.get());
        }
        catch (IOException | UncheckedIOException | TrinoException e) {
            if (first().isEmpty()) {
                log.warn(e, "Can't read %s", subject);
            }
            note(e);
            return Optional.empty();
        }
    }

    void note(Exception failure)
    {
        note(Failures.rootReason(failure));
    }

    void note(String reason)
    {
        first.compareAndSet(null, reason);
    }

    Optional<String> first()
    {
        return Optional.ofNullable(first.get());
    }
}
