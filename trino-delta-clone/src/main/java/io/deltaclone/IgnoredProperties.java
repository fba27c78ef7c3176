package io.deltaclone;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.airlift.log.Logger;

import java.util.Map;
import java.util.Set;

/**
 * Catalog properties of Trino's own Delta connector that have no meaning here. They are accepted so that its catalog files work unchanged.
 */
final class IgnoredProperties
{
    private static final Logger log = Logger.get(IgnoredProperties.class);

    private static final String FILE_CACHE_PREFIX = "fs.cache.";
    static final Set<String> NAMES = ImmutableSortedSet.of(
            "delta.allow-managed-table-rename",
            "delta.checkpoint-filtering.enabled",
            "delta.checkpoint-processing.parallelism",
            "delta.checkpoint-row-statistics-writing.enabled",
            "delta.delete-schema-locations-fallback",
            "delta.enable-non-concurrent-writes",
            "delta.fs.cache.disable-transaction-log-caching",
            "delta.max-outstanding-splits",
            "delta.max-splits-per-second",
            "delta.metadata.live-files.cache-size",
            "delta.metadata.live-files.cache-ttl",
            "delta.metastore.store-table-metadata-interval",
            "delta.metastore.store-table-metadata-threads",
            "delta.parquet.time-zone",
            "delta.per-transaction-metastore-cache-maximum-size",
            "delta.s3.transaction-log-conditional-writes.enabled",
            "delta.unique-table-location",
            "fs.cache.preferred-hosts-count",
            "hive.parquet.time-zone",
            "hive.per-transaction-metastore-cache-maximum-size",
            "parquet.writer.delta-length-byte-array-encoding-enabled",
            "parquet.writer.validation-percentage",
            "s3.exclusive-create");

    private IgnoredProperties() {}

    static Map<String, String> removeFrom(String catalogName, Map<String, String> config)
    {
        // Earlier releases started with any settings of the cache, so those of a cache that is off still stop nothing
        boolean caches = Boolean.parseBoolean(config.get("fs.cache.enabled"));
        Set<String> ignored = Sets.filter(config.keySet(), name -> NAMES.contains(name) || (!caches && name.startsWith(FILE_CACHE_PREFIX)));
        if (!ignored.isEmpty()) {
            log.warn("Catalog %s ignores these properties: %s", catalogName, String.join(", ", ignored));
        }
        return ImmutableMap.copyOf(Maps.filterKeys(config, name -> !ignored.contains(name)));
    }
}
