package io.deltaclone.format.delta;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.ActionReader;
import io.deltaclone.format.delta.json.LiveTotals;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.definition.TableDefinition;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What has been parsed from log files, by each file's path, size and time. Every query lists the log, so nothing here
 * goes stale: a new commit is a new key, and so is a table made anew in the same place.
 */
final class LogCache
{
    private static final Duration CLOCK_TICK = Duration.ofSeconds(2);
    private static final int PARQUET_COMPRESSION_RATIO = 8;
    private static final int ACTION_OVERHEAD = 400;
    private static final int MOST_LONG_LOGS = 10_000;
    private static final String DISTINCT_ADDS = "distinct adds";

    private final Cache<Key, Entry> entries;
    private final Cache<StoragePath, Boolean> longLogs;
    private final long maxWeight;
    private final long maxFileSize;

    @Inject
    LogCache(LogConfig config)
    {
        this.entries = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumWeight(config.getCacheSize().toBytes())
                .<Key, Entry>weigher((_, entry) -> entry.weight())
                .expireAfterAccess(config.getCacheTtl().toJavaTime())
                .build();
        this.longLogs = CacheBuilder.newBuilder().maximumSize(MOST_LONG_LOGS).expireAfterWrite(Duration.ofDays(1)).build();
        this.maxWeight = config.getCacheSize().toBytes();
        this.maxFileSize = Math.min(config.getMaxCachedFileSize().toBytes(), config.getCacheSize().toBytes() / 8);
    }

    void clear()
    {
        entries.invalidateAll();
    }

    /**
     * Whether a listing from the log's start has lately proved not worth trying.
     */
    boolean isLong(StoragePath log)
    {
        return longLogs.getIfPresent(log) != null;
    }

    void putLong(StoragePath log)
    {
        longLogs.put(log, true);
    }

    boolean isSmall(StoredFile file)
    {
        return file.size() <= (file.path().name().endsWith(".parquet") ? maxFileSize / PARQUET_COMPRESSION_RATIO : maxFileSize);
    }

    Optional<List<Action>> actions(StoredFile file, Set<ActionKind> kinds)
    {
        return get(new Key(file, kinds), Actions.class).map(Actions::actions);
    }

    /**
     * Reads the actions and keeps them. Empty as soon as they outweigh the whole cache, as those of a well compressed file can.
     */
    Optional<List<Action>> putActions(StoredFile file, Set<ActionKind> kinds, ActionReader reader)
    {
        List<Action> actions = new ArrayList<>();
        long weight = ACTION_OVERHEAD;
        for (Action action = reader.next(); action != null; action = reader.next()) {
            weight += weigh(action);
            if (weight > maxWeight) {
                return Optional.empty();
            }
            actions.add(action);
        }
        put(new Key(file, Set.copyOf(kinds)), new Actions(actions), weight);
        return Optional.of(actions);
    }

    /**
     * Whether a whole pass over the checkpoint of which this is a part has found no data file twice.
     */
    boolean hasDistinctAdds(StoredFile checkpointPart)
    {
        return entries.getIfPresent(new Key(checkpointPart, DISTINCT_ADDS)) != null;
    }

    void putDistinctAdds(StoredFile checkpointPart)
    {
        put(new Key(checkpointPart, DISTINCT_ADDS), true, ACTION_OVERHEAD);
    }

    /**
     * The table as of this commit.
     */
    Optional<TableDefinition> definition(StoredFile commit)
    {
        return get(new Key(commit, TableDefinition.class), TableDefinition.class);
    }

    void putDefinition(StoredFile commit, TableDefinition table)
    {
        put(new Key(commit, TableDefinition.class), table, 4 * weigh(table.metadata()));
    }

    Optional<LiveTotals> totals(StoredFile checksum)
    {
        return get(new Key(checksum, LiveTotals.class), LiveTotals.class);
    }

    void putTotals(StoredFile checksum, LiveTotals totals)
    {
        put(new Key(checksum, LiveTotals.class), totals, ACTION_OVERHEAD);
    }

    <T> Optional<T> fact(StoredFile commit, Class<T> type, Supplier<Optional<T>> search)
    {
        Key key = new Key(commit, type);
        return get(key, type).or(() -> {
            Optional<T> found = search.get();
            found.ifPresent(value -> put(key, value, 2 * ACTION_OVERHEAD));
            return found;
        });
    }

    private <T> Optional<T> get(Key key, Class<T> type)
    {
        return Optional.ofNullable(entries.getIfPresent(key)).map(entry -> type.cast(entry.value()));
    }

    private void put(Key key, Object value, long weight)
    {
        StoredFile file = key.file();
        // A store that counts whole seconds could still give another file this key
        if (file.lastModified().getNano() != 0 || file.lastModified().plus(CLOCK_TICK).isBefore(Instant.now())) {
            entries.put(key, new Entry(value, Ints.saturatedCast(weight)));
        }
    }

    private static long weigh(Action action)
    {
        return ACTION_OVERHEAD + switch (action) {
            case AddFile add -> add.path().length() + add.stats().map(Slice::length).orElse(0) + 100L * (add.partitionValues().size() + add.tags().size());
            case Metadata metadata -> metadata.schemaString().length() + metadata.configuration().toString().length();
            case DomainMetadata domain -> domain.configuration().length();
            default -> ACTION_OVERHEAD;
        };
    }

    /**
     * @param subject the kinds of the actions that were read, {@link #DISTINCT_ADDS}, or else the class of the value
     */
    private record Key(StoredFile file, Object subject) {}

    private record Entry(Object value, int weight) {}

    private record Actions(List<Action> actions) {}
}
