package io.deltaclone.job.progress;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import com.google.inject.Inject;
import io.deltaclone.protect.Registries;
import io.deltaclone.protect.RegistryConfig;
import io.deltaclone.protect.registry.EntryFolder;
import io.trino.spi.TrinoException;
import io.trino.spi.security.ConnectorIdentity;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static com.google.common.collect.Comparators.max;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;
import static java.util.UUID.randomUUID;

/**
 * The operations in the registry, of all who share it. An entry's key starts with its writer's retention in seconds, so a listing tells
 * which have expired, and no catalog cuts another's history short.
 */
public final class StoredHistory
{
    private static final int THREADS = 16;
    private static final int CACHED_OPERATIONS = 20_000;

    private final Registries registries;
    private final Duration retention;
    private final Duration lease;
    private final Cache<String, HistoryPage> finalPages = CacheBuilder.newBuilder()
            .maximumWeight(CACHED_OPERATIONS)
            .<String, HistoryPage>weigher((_, page) -> page.operations().size())
            .build();

    @Inject
    StoredHistory(Registries registries, HistoryConfig config, RegistryConfig registryConfig)
    {
        this.registries = registries;
        this.retention = config.getRetention().toJavaTime();
        this.lease = registryConfig.getLease().toJavaTime();
    }

    boolean isEnabled()
    {
        return retention.isPositive();
    }

    Duration retention()
    {
        return retention;
    }

    Duration lease()
    {
        return lease;
    }

    String newKey()
    {
        return retention.toSeconds() + "-" + randomUUID();
    }

    void write(ConnectorIdentity user, String key, List<Operation.Status> operations)
    {
        Instant now = Instant.now();
        entries(user).put(key, new HistoryPage(operations, now, now.plus(lease).plus(HistoryWriter.PERIOD)));
    }

    /**
     * The entries are read a few at a time, as the stream is consumed.
     *
     * @param since those that have ended before may be left out
     * @param unreadable told of each failure, from any thread
     */
    Stream<Operation.Status> read(ConnectorIdentity user, Instant since, Consumer<RuntimeException> unreadable)
    {
        // The store's clock may lag
        Instant writtenSince = max(since, Instant.now().minus(retention)).minus(lease);
        try {
            EntryFolder<HistoryPage> entries = entries(user);
            List<String> keys = entries.list("").stream()
                    .filter(entry -> entry.modified().isAfter(writtenSince))
                    .map(EntryFolder.Listed::key)
                    .toList();
            return Lists.partition(keys, 4 * THREADS).stream().flatMap(batch -> read(entries, batch, unreadable));
        }
        catch (TrinoException e) {
            unreadable.accept(e);
            return Stream.empty();
        }
    }

    private Stream<Operation.Status> read(EntryFolder<HistoryPage> entries, List<String> keys, Consumer<RuntimeException> unreadable)
    {
        Queue<Operation.Status> found = new ConcurrentLinkedQueue<>();
        inParallel(keys, key -> {
            try {
                find(entries, key).ifPresent(page -> found.addAll(page.asOfNow()));
            }
            catch (RuntimeException e) {
                unreadable.accept(e);
            }
        });
        return found.stream();
    }

    private Optional<HistoryPage> find(EntryFolder<HistoryPage> entries, String key)
    {
        return Optional.ofNullable(finalPages.getIfPresent(key)).or(() -> {
            Optional<HistoryPage> read = entries.find(key);
            read.filter(HistoryPage::isFinal).ifPresent(page -> finalPages.put(key, page));
            return read;
        });
    }

    void deleteExpired(ConnectorIdentity user)
    {
        EntryFolder<HistoryPage> entries = entries(user);
        List<String> expired = entries.list("").stream().filter(this::hasExpired).map(EntryFolder.Listed::key).toList();
        if (!expired.isEmpty()) {
            entries.delete(expired);
        }
    }

    // The lease is added so that the entry of a running job stays, however short the retention.
    private boolean hasExpired(EntryFolder.Listed entry)
    {
        Long seconds = Longs.tryParse(entry.key().replaceFirst("-.*", ""));
        return seconds != null && Duration.between(entry.modified(), Instant.now()).minus(lease).toSeconds() > seconds;
    }

    private EntryFolder<HistoryPage> entries(ConnectorIdentity user)
    {
        return registries.own(user).operations(HistoryPage.class);
    }

    static <T> void inParallel(List<T> items, Consumer<T> work)
    {
        try (ExecutorService threads = Executors.newFixedThreadPool(THREADS, daemonThreadsNamed("delta-clone-history-io-%s"))) {
            items.forEach(item -> threads.execute(() -> work.accept(item)));
        }
    }
}
