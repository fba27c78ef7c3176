package io.deltaclone.protect;

import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.inject.Inject;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.security.ConnectorIdentity;
import jakarta.annotation.PreDestroy;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.UUID.randomUUID;

/**
 * A catalog's own registry, which it writes, and the others that it honours.
 */
public final class Registries
{
    private final String catalog;
    private final RegistryConfig config;
    private final StorageFactory storages;
    private final DeltaLogs logs;
    private final RegistryDirectory directory;
    private final ScheduledExecutorService renewals = Executors.newScheduledThreadPool(4, daemonThreadsNamed("delta-clone-lease-%s"));

    @Inject
    Registries(CatalogName catalog, RegistryConfig config, StorageFactory storages, DeltaLogs logs, RegistryDirectory directory)
    {
        this.catalog = catalog.toString();
        this.config = config;
        this.storages = storages;
        this.logs = logs;
        this.directory = directory;
    }

    public Registry own(ConnectorIdentity user)
    {
        return open(storages.create(user), config.getLocation().orElseThrow());
    }

    /**
     * The registries that may know of a table's clones: this catalog's first, then those of the catalogs that accept its
     * clones or have borrowed from that table, then its peers.
     */
    public List<Registry> concerning(ConnectorIdentity user, StoragePath table)
    {
        Registry own = own(user);
        RealPaths realPaths = new RealPaths(own.storage());
        Stream<Registry> borrowers = own.peers().all().values().stream()
                .filter(peer -> realPaths.overlap(peer.lender(), table))
                .map(peer -> directory.running(peer.catalog())
                        .map(other -> other.own(user))
                        .filter(registry -> registry.folder().equals(peer.registry()))
                        .orElseGet(() -> new Registry(own.storage(), logs, peer.registry())));
        Map<StoragePath, Registry> byFolder = new LinkedHashMap<>();
        Streams.concat(Stream.of(own), directory.downstreamOf(catalog).stream().map(other -> other.own(user)), borrowers, configuredPeers(own))
                .forEach(registry -> byFolder.putIfAbsent(registry.folder(), registry));
        return List.copyOf(byFolder.values());
    }

    /**
     * Records that another catalog is about to borrow from these folders.
     */
    public void remember(ConnectorIdentity user, Registries borrower, Set<StoragePath> lenders)
    {
        Registry own = own(user);
        StoragePath theirs = borrower.own(user).folder();
        if (!theirs.equals(own.folder())) {
            lenders.forEach(lender -> own.peers().put(EntryFolder.keyOf(theirs.canonical(), lender.canonical()), new KnownPeer(borrower.catalog, theirs, lender)));
        }
    }

    public Instant newLeaseEnd()
    {
        return Instant.now().plus(leaseDuration());
    }

    public Lease<PendingClone> post(ConnectorIdentity user, PendingClone pending)
    {
        return new Lease<>(own(user).pending(), Registry.newPendingKey(pending.target()), pending::until, leaseDuration(), renewals);
    }

    /**
     * Posts a marker and only then reads the registries. A clone posts and then looks for markers, so one of the two sees the other.
     */
    public Cleanup beginCleanup(ConnectorIdentity user, StoragePath folder)
    {
        return post(user, folder, randomUUID().toString(), false);
    }

    /**
     * As {@link #beginCleanup}, once no other DROP or rename of the table is running. Metastores act on a name, whatever it stands for by then.
     */
    public Cleanup beginNameChange(ConnectorIdentity user, StoragePath folder, Runnable checkCancelled)
    {
        Instant deadline = waitDeadline();
        for (int round = 1; ; round++) {
            checkCancelled.run();
            String key = randomUUID().toString();
            Cleanup cleanup = post(user, folder, key, true);
            List<PostedMarker> rivals;
            try {
                rivals = markers(user, List.of(folder)).filter(posted -> !posted.key().equals(key) && posted.marker().changesName() && posted.marker().isLive()).toList();
            }
            catch (RuntimeException e) {
                cleanup.close();
                throw e;
            }
            if (rivals.isEmpty()) {
                return cleanup;
            }
            // Two that see each other both step back, and must not return in step
            cleanup.close();
            rivals.getFirst().checkDeadline(deadline);
            rivals.forEach(rival -> rival.await(deadline, checkCancelled));
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(ThreadLocalRandom.current().nextLong(PostedMarker.POLL.toMillis() * round)));
        }
    }

    private Cleanup post(ConnectorIdentity user, StoragePath folder, String key, boolean changesName)
    {
        Registry own = own(user);
        StoragePath realFolder = new RealPaths(own.storage()).of(folder);
        return new Cleanup(new Lease<>(own.markers(), key, until -> new CleanupMarker(realFolder, changesName, until), leaseDuration(), renewals), () -> concerning(user, folder), own.storage(), folder);
    }

    /**
     * Returns once the cleanups that were running in these folders have ended. Later ones will see the caller's pending entry.
     *
     * @param checkCancelled called while waiting; it stops the wait by throwing
     */
    public void awaitCleanups(ConnectorIdentity user, Collection<StoragePath> folders, Runnable checkCancelled)
    {
        Instant deadline = waitDeadline();
        markers(user, folders).forEach(posted -> posted.await(deadline, checkCancelled));
    }

    // The catalogs that only take this one's clones don't clean up here, so work goes on while they are out of reach
    private Stream<PostedMarker> markers(ConnectorIdentity user, Collection<StoragePath> folders)
    {
        Registry own = own(user);
        return Stream.concat(Stream.of(own), configuredPeers(own)).flatMap(registry -> PostedMarker.inOrAround(registry, folders).stream());
    }

    private Instant waitDeadline()
    {
        return Instant.now().plus(config.getCleanupWait().toJavaTime());
    }

    private Stream<Registry> configuredPeers(Registry own)
    {
        return config.getPeers().stream().map(peer -> open(own.storage(), peer));
    }

    private Duration leaseDuration()
    {
        return config.getLease().toJavaTime();
    }

    private Registry open(Storage storage, String location)
    {
        return new Registry(storage, logs, storage.locate(location));
    }

    @PreDestroy
    public void shutdown()
    {
        renewals.shutdownNow();
    }
}
