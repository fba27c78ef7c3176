package io.deltaclone.protect.registry;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import io.deltaclone.protect.entry.Leased;
import io.trino.spi.TrinoException;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

import static com.google.common.collect.Comparators.min;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;

/**
 * Keeps a registry entry alive until it is closed.
 */
public final class Lease<T extends Leased>
        implements AutoCloseable
{
    private static final Logger log = Logger.get(Lease.class);
    private static final String ABANDONED = "-abandoned";
    // A live entry is written again far more often, whatever the clocks say
    private static final Duration LAPSED_AFTER = Duration.ofDays(1);

    private final EntryFolder<T> folder;
    private final String key;
    private final Function<Instant, T> entryUntil;
    private final Duration duration;
    private Optional<ScheduledFuture<?>> renewal = Optional.empty();
    private volatile Instant heldUntil;
    private boolean ended;

    private Lease(EntryFolder<T> folder, String key, Function<Instant, T> entryUntil, Duration duration)
    {
        this.folder = folder;
        this.key = key;
        this.entryUntil = entryUntil;
        this.duration = duration;
        this.heldUntil = Instant.now().plus(duration);
    }

    public static <T extends Leased> Lease<T> post(
            EntryFolder<T> folder,
            String key,
            Function<Instant, T> entryUntil,
            Duration duration,
            ScheduledExecutorService scheduler)
    {
        Lease<T> lease = new Lease<>(folder, key, entryUntil, duration);
        lease.start(scheduler);
        return lease;
    }

    private synchronized void start(ScheduledExecutorService scheduler)
    {
        folder.put(key, entryUntil.apply(heldUntil));
        long period = min(duration, LAPSED_AFTER).toMillis() / 5;
        renewal = Optional.of(scheduler.scheduleWithFixedDelay(this::renew, period, period, TimeUnit.MILLISECONDS));
    }

    /**
     * The entries whose writers are still at work, by key. Those that have visibly ended are not read, so they cost nothing.
     *
     * @param own the keys of the caller's entries, which are left out unread
     */
    public static <T extends Leased> Map<String, T> live(EntryFolder<T> folder, Set<String> own)
    {
        List<String> keys = folder.list("").stream()
                .filter(entry -> !hasVisiblyEnded(entry) && !own.contains(entry.key()))
                .map(EntryFolder.Listed::key)
                .toList();
        return ImmutableMap.copyOf(Maps.filterValues(folder.read(keys), Leased::isLive));
    }

    public static <T extends Leased> void deleteLapsed(EntryFolder<T> folder)
    {
        for (EntryFolder.Listed entry : folder.list("")) {
            if (hasVisiblyEnded(entry) || folder.find(entry.key()).filter(found -> !found.isLive()).isPresent()) {
                folder.delete(entry.key());
            }
        }
    }

    /**
     * One that has ended and can't be read says nothing any more.
     */
    public static void deleteDamaged(EntryFolder<? extends Leased> folder)
    {
        folder.list("").stream().filter(entry -> hasVisiblyEnded(entry) && !folder.isIntact(entry.key()))
                .forEach(entry -> folder.delete(entry.key()));
    }

    private static boolean hasVisiblyEnded(EntryFolder.Listed entry)
    {
        return entry.key().endsWith(ABANDONED) || entry.modified().plus(LAPSED_AFTER).isBefore(Instant.now());
    }

    /**
     * Call this before each step that rests on others having seen the entry. A lease that has once lapsed is never held again.
     */
    public void checkHeld()
    {
        if (!isHeld()) {
            throw new TrinoException(DELTA_CLONE_BAD_REGISTRY, ("The clone registry could not be written for most of %s seconds, so this "
                    + "statement stopped. Check the registry's storage and run it again").formatted(duration.toSeconds()));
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
     *
     * @return its new key
     */
    public String abandon()
    {
        end(() -> {
            folder.put(key + ABANDONED, entryUntil.apply(Instant.EPOCH));
            folder.delete(key);
        });
        return key + ABANDONED;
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
        renewal.ifPresent(task -> task.cancel(false));
        try {
            lastWrite.run();
        }
        catch (RuntimeException e) {
            log.warn(e, "Could not end registry entry %s; it will lapse", key);
        }
    }
}
