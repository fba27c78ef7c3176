package io.deltaclone.protect;

import com.google.common.collect.Collections2;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.inject.Inject;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.CleanupMarker;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.entry.MaintenanceTurn;
import io.deltaclone.protect.registry.EntryFolder;
import io.deltaclone.protect.registry.Lease;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.Together;
import io.trino.spi.TrinoException;
import io.trino.spi.security.ConnectorIdentity;
import jakarta.annotation.PreDestroy;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BUSY;
import static java.util.UUID.randomUUID;

/**
 * Keeps jobs and cleanups out of each other's way. A cleanup posts a marker and then reads the attempts; a job posts its attempt and then
 * looks for markers. So one of the two always sees the other.
 */
public final class Leases
{
    private static final Duration POLL = Duration.ofMillis(200);

    private final Registries registries;
    private final RegistryConfig config;
    private final ScheduledExecutorService renewals = Executors.newScheduledThreadPool(4, daemonThreadsNamed("delta-clone-lease-%s"));

    private record Posted(Registry registry, String key, CleanupMarker marker)
    {
        boolean overlaps(StoragePath folder)
        {
            return new RealPaths(registry.storage()).overlap(folder, marker.folder());
        }
    }

    @Inject
    Leases(Registries registries, RegistryConfig config)
    {
        this.registries = registries;
        this.config = config;
    }

    /**
     * When a lease that is renewed no more will have lapsed.
     */
    public Instant newLeaseEnd()
    {
        return Instant.now().plus(duration());
    }

    public Lease<Attempt> post(ConnectorIdentity user, Attempt attempt)
    {
        String key = Keys.of(attempt.target()) + "-" + randomUUID();
        return Lease.post(registries.own(user).attempts(), key, attempt::until, duration(), renewals);
    }

    public Cleanup beginCleanup(ConnectorIdentity user, StoragePath folder)
    {
        return postMarker(user, folder, randomUUID().toString(), false, Memo.NONE);
    }

    /**
     * As {@link #beginCleanup}, once nothing else is changing the table's name. Metastores act on a name, whatever it stands for by then.
     */
    public Cleanup beginNameChange(ConnectorIdentity user, StoragePath folder, Runnable checkCancelled)
    {
        Instant deadline = waitDeadline();
        for (int round = 1; ; round++) {
            checkCancelled.run();
            String key = randomUUID().toString();
            Cleanup cleanup = postMarker(user, folder, key, true, new Memo());
            List<Posted> others;
            try {
                others = nameChanges(user, Set.of(key)).filter(posted -> posted.overlaps(folder)).toList();
            }
            catch (RuntimeException e) {
                cleanup.close();
                throw e;
            }
            if (others.isEmpty()) {
                return cleanup;
            }
            // Two that see each other both step back, and must not return in step
            cleanup.close();
            checkDeadline(others.getFirst(), deadline);
            others.forEach(other -> await(other, deadline, checkCancelled));
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(ThreadLocalRandom.current().nextLong(POLL.toMillis() * round)));
        }
    }

    /**
     * As {@link #beginNameChange} for each folder where that needs no waiting, not even for another of these. The cleanups share what they
     * read of the registry, and all must be closed.
     */
    public Map<StoragePath, Cleanup> beginNameChanges(ConnectorIdentity user, List<StoragePath> folders)
    {
        Registry own = registries.own(user);
        RealPaths realPaths = new RealPaths(own.storage());
        Map<StoragePath, String> keys = Maps.toMap(
                Collections2.filter(folders, folder -> folders.stream().filter(other -> realPaths.overlap(folder, other)).count() == 1),
                _ -> randomUUID().toString());
        Memo memo = new Memo();
        Map<StoragePath, Cleanup> begun = new ConcurrentHashMap<>();
        try {
            Together.at(own.folder()).forEach(keys.entrySet(), marker ->
                    begun.put(marker.getKey(), postMarker(user, marker.getKey(), marker.getValue(), true, memo)));
            List<Posted> others = keys.isEmpty() ? List.of() : nameChanges(user, Set.copyOf(keys.values())).toList();
            Predicate<StoragePath> isContested = folder -> others.stream().anyMatch(other -> other.overlaps(folder));
            Maps.filterKeys(begun, isContested::test).values().forEach(Cleanup::close);
            begun.keySet().removeIf(isContested);
            return begun;
        }
        catch (RuntimeException e) {
            begun.values().forEach(Cleanup::close);
            throw e;
        }
    }

    /**
     * Returns once the cleanups that were running in these folders have ended. Later ones will see the caller's attempt.
     *
     * @param checkCancelled called while waiting; it stops the wait by throwing
     */
    public void awaitCleanups(ConnectorIdentity user, Collection<StoragePath> folders, Runnable checkCancelled)
    {
        Instant deadline = waitDeadline();
        markers(user, Set.of()).filter(posted -> folders.stream().anyMatch(posted::overlaps))
                .forEach(posted -> await(posted, deadline, checkCancelled));
    }

    /**
     * Whether a release that sees no claims is in the middle of a vacuum or DROP.
     */
    public boolean isEarlierReleaseCleaning(ConnectorIdentity user)
    {
        return markers(user, Set.of()).anyMatch(posted -> !posted.marker().readsClaims());
    }

    /**
     * The right to run a catalog's background upkeep, unless another node is at it or has ended a run that began within the interval. To
     * record that its run has ended, the holder abandons the lease.
     */
    public Optional<Lease<MaintenanceTurn>> takeMaintenanceTurn(ConnectorIdentity user, String catalog, Duration interval)
    {
        EntryFolder<MaintenanceTurn> turns = registries.own(user).maintenanceTurns(catalog);
        Instant now = Instant.now();
        Predicate<MaintenanceTurn> counts = turn -> turn.isLive()
                || (turn.leaseUntil().equals(Instant.EPOCH) && Duration.between(turn.startedAt(), now).abs().compareTo(interval) < 0);
        List<String> earlier = turns.keys();
        if (turns.intact().values().stream().anyMatch(counts)) {
            return Optional.empty();
        }
        // Post first and then look again, so that of two nodes at least one sees the other
        String key = randomUUID().toString();
        Lease<MaintenanceTurn> lease = Lease.post(turns, key, until -> new MaintenanceTurn(now, until), duration(), renewals);
        try {
            Map<String, MaintenanceTurn> others = Maps.filterKeys(turns.intact(), other -> !other.equals(key));
            if (others.values().stream().noneMatch(counts)) {
                turns.delete(earlier);
                return Optional.of(lease);
            }
        }
        catch (RuntimeException e) {
            lease.close();
            throw e;
        }
        lease.close();
        return Optional.empty();
    }

    private Cleanup postMarker(ConnectorIdentity user, StoragePath folder, String key, boolean changesName, Memo memo)
    {
        Registry own = registries.own(user);
        StoragePath real = new RealPaths(own.storage()).of(folder);
        Function<Instant, CleanupMarker> marker = until -> new CleanupMarker(real, changesName, true, until);
        return new Cleanup(Lease.post(own.markers(), key, marker, duration(), renewals), registries, user, folder, memo);
    }

    private Stream<Posted> nameChanges(ConnectorIdentity user, Set<String> own)
    {
        return markers(user, own).filter(posted -> posted.marker().changesName());
    }

    private Stream<Posted> markers(ConnectorIdentity user, Set<String> own)
    {
        return registries.ownAndPeers(user).stream().flatMap(registry -> Lease.live(registry.markers(), own).entrySet().stream()
                .map(entry -> new Posted(registry, entry.getKey(), entry.getValue())));
    }

    private static void await(Posted posted, Instant deadline, Runnable checkCancelled)
    {
        while (posted.registry().markers().find(posted.key()).filter(CleanupMarker::isLive).isPresent()) {
            checkDeadline(posted, deadline);
            checkCancelled.run();
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
    }

    private static void checkDeadline(Posted posted, Instant deadline)
    {
        if (Instant.now().isAfter(deadline)) {
            throw new TrinoException(DELTA_CLONE_BUSY, ("A VACUUM, DROP or rename of %s has outlasted delta.clone.cleanup-wait. "
                    + "Run the statement again when it has ended").formatted(posted.marker().folder()));
        }
    }

    private Instant waitDeadline()
    {
        return Instant.now().plus(config.getCleanupWait().toJavaTime());
    }

    private Duration duration()
    {
        return config.getLease().toJavaTime();
    }

    @PreDestroy
    public void shutdown()
    {
        renewals.shutdownNow();
    }
}
