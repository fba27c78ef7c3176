package io.deltaclone.protect;

import io.airlift.log.Logger;
import io.trino.spi.TrinoException;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;

/**
 * Keeps a registry entry alive until it is closed.
 */
public final class Lease<T extends Leased>
        implements AutoCloseable
{
    private static final Logger log = Logger.get(Lease.class);

    private final EntryFolder<T> folder;
    private final String key;
    private final Function<Instant, T> entryUntil;
    private final Duration duration;
    private final ScheduledFuture<?> renewal;

    private volatile Instant heldUntil;
    private boolean ended;

    Lease(EntryFolder<T> folder, String key, Function<Instant, T> entryUntil, Duration duration, ScheduledExecutorService scheduler)
    {
        this.folder = folder;
        this.key = key;
        this.entryUntil = entryUntil;
        this.duration = duration;
        this.heldUntil = Instant.now().plus(duration);
        folder.put(key, entryUntil.apply(heldUntil));
        this.renewal = scheduler.scheduleWithFixedDelay(this::renew, duration.toMillis() / 5, duration.toMillis() / 5, TimeUnit.MILLISECONDS);
    }

    public String key()
    {
        return key;
    }

    /**
     * Call this before each step that rests on others having seen the entry. A lease that has once lapsed is never held again.
     */
    public void checkHeld()
    {
        if (!isHeld()) {
            throw new TrinoException(DELTA_CLONE_BAD_REGISTRY, "The clone registry could not be written for most of %s seconds, so this statement stopped. Check the registry's storage and run it again".formatted(duration.toSeconds()));
        }
    }

    // The margin leaves time for the step itself, and for clocks that differ.
    private boolean isHeld()
    {
        return Instant.now().plus(duration.dividedBy(5)).isBefore(heldUntil);
    }

    private synchronized void renew()
    {
        if (ended || !isHeld()) {
            return;
        }
        Instant until = Instant.now().plus(duration);
        try {
            folder.put(key, entryUntil.apply(until));
            if (isHeld()) {
                heldUntil = until;
            }
        }
        catch (RuntimeException e) {
            log.warn(e, "Could not renew registry entry %s", key);
        }
    }

    /**
     * Ends the lease but leaves the entry, for a later statement to find.
     */
    public void abandon()
    {
        end(() -> folder.put(key, entryUntil.apply(Instant.EPOCH)));
    }

    @Override
    public void close()
    {
        end(() -> folder.delete(key));
    }

    private synchronized void end(Runnable lastWrite)
    {
        if (ended) {
            return;
        }
        ended = true;
        renewal.cancel(false);
        try {
            lastWrite.run();
        }
        catch (RuntimeException e) {
            log.warn(e, "Could not end registry entry %s; it will lapse", key);
        }
    }
}
