package io.deltaclone.scan;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.storage.StoragePath;
import io.trino.cache.SafeCaches;
import io.trino.spi.predicate.TupleDomain;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * Remembers summaries, since the optimizer asks for one many times and a table version never changes.
 */
public final class ScanSummaries
{
    // Weighed in columns and filter ranges
    private static final int CAPACITY = 100_000;

    private final Cache<Key, ScanSummary> summaries = SafeCaches.buildNonEvictableCache(CacheBuilder.newBuilder()
            .maximumWeight(CAPACITY)
            .<Key, ScanSummary>weigher((key, summary) -> 10 + summary.columns().size() + key.ranges())
            .expireAfterAccess(Duration.ofHours(1)));

    public ScanSummary of(TableHandle table, Snapshot snapshot, Collection<Column> columns)
    {
        Set<Column> wanted = columns.stream().filter(column -> column.kind() == Column.Kind.TABLE).collect(toImmutableSet());
        Key key = new Key(table.root(), table.definition().metadata().id(), table.version(), snapshot.timestamp(), table.selection().filter(), table.selection().limit());
        ScanSummary known = summaries.getIfPresent(key);
        if (known != null && known.covers(wanted)) {
            return known;
        }
        ScanSummary gathered = ScanSummary.gather(table, snapshot, known == null ? wanted : Sets.union(wanted, known.columns().keySet()));
        summaries.put(key, gathered);
        return gathered;
    }

    // The id and the commit time tell a table from another that has taken its place
    private record Key(StoragePath root, String tableId, long version, Instant committed, TupleDomain<Column> filter, OptionalLong limit)
    {
        int ranges()
        {
            return filter.getDomains().orElse(Map.of()).values().stream().mapToInt(domain -> domain.getValues().getRanges().getRangeCount()).sum();
        }
    }
}
