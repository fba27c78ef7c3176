package io.deltaclone.table.lineage;

import com.google.common.base.Splitter;
import com.google.common.collect.BiMap;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import io.airlift.json.JsonCodec;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.filter.PartitionFilter;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/**
 * Where a clone came from, as its {@code clone.*} table properties record it.
 *
 * @param sourceName empty for a source given by location
 * @param sourceCatalog present only if the source lies in another catalog than the clone, so that catalogs can be renamed
 * @param sourceRef the branch or tag of an Iceberg source that a refresh reads; empty for main
 * @param sourceVersion a snapshot id for an Iceberg source, and -1 for a Parquet one
 * @param baseVersion the clone's own version at the last clone, refresh or publish
 * @param baseInSource whether a refresh has kept the clone's changes, so that none of its versions lacks them. Its base is then the
 *         source's {@code sourceVersion}, and {@code baseVersion} is the clone's last before that refresh
 * @param baseSchema the schema that the base counts as having, once a refresh has taken in the source's schema alone. It is JSON in
 *         the terms of the clone's format
 * @param filter present if the clone has only some of the source's partitions
 * @param ancestors the table ids of the source and of its own ancestors
 * @param foreignAncestor the table of another format that a Delta source descends from
 * @param overrides the properties that the user set in place of the source's; a refresh sets them again
 */
public record Lineage(
        String tableId,
        CloneKind kind,
        String source,
        SourceFormat sourceFormat,
        Optional<SchemaTableName> sourceName,
        Optional<String> sourceCatalog,
        StoragePath sourceLocation,
        String sourceTableId,
        Optional<String> sourceRef,
        long sourceVersion,
        long baseVersion,
        boolean baseInSource,
        Optional<String> baseSchema,
        Optional<PartitionFilter> filter,
        Set<String> ancestors,
        Optional<ForeignTable> foreignAncestor,
        Map<String, String> overrides,
        String createdBy,
        Instant createdAt,
        Follow follow)
{
    public static final String EXPIRES_AT = "clone.expiresAt";
    /**
     * Repeats the expiry if whoever set it was found to have the right to drop the clone.
     */
    public static final String APPROVED_EXPIRY = "clone.approvedExpiry";
    public static final String OVERRIDE_PREFIX = "clone.override.";
    public static final String BASE_VERSION = "clone.baseVersion";
    public static final String SOURCE = "clone.source";
    public static final String SOURCE_VERSION = "clone.sourceVersion";
    public static final String FILTER = "clone.filter";

    private static final JsonCodec<ForeignTable> FOREIGN_TABLE = JsonCodec.jsonCodec(ForeignTable.class);
    private static final String FORMAT_VERSION = "1";
    // A release that knew nothing of such a base would take the clone's changes for the source's, and discard them
    private static final String FORMAT_VERSION_WITH_BASE_IN_SOURCE = "2";
    // One that knew nothing of lasting marks would let a masked or partial clone overwrite its source, and one that knew
    // nothing of history would end it for good with its first refresh
    private static final BiMap<String, String> MARKED_VERSIONS =
            ImmutableBiMap.of(FORMAT_VERSION, "3", FORMAT_VERSION_WITH_BASE_IN_SOURCE, "4");
    // One that knew nothing of refs would refresh from main, and one that knew nothing of a base's schema would take the source's columns
    // for the clone's own. These imply the knowledge of marks
    private static final BiMap<String, String> VERSIONS_WITH_REF_OR_SCHEMA =
            ImmutableBiMap.of(FORMAT_VERSION, "5", FORMAT_VERSION_WITH_BASE_IN_SOURCE, "6");
    private static final String PREFIX = PropertyChanges.LINEAGE_PREFIX;
    private static final String FOLLOW = PREFIX + "follow";
    private static final String SOURCE_REF = PREFIX + "sourceRef";
    private static final String BASE_SCHEMA = PREFIX + "baseSchema";

    public Lineage
    {
        ancestors = ImmutableSortedSet.copyOf(ancestors);
        overrides = ImmutableSortedMap.copyOf(overrides);
    }

    /**
     * Empty unless this very table was cloned here: another engine's copy of a clone has its properties but not its id.
     */
    public static Optional<Lineage> of(TableVersion table)
    {
        return of(table.tableId(), table.definition().metadata().configuration(), table.root());
    }

    public static Optional<Lineage> of(String tableId, Map<String, String> properties, StoragePath root)
    {
        if (!tableId.equals(properties.get(TableSetting.CLONE_TABLE_ID))) {
            return Optional.empty();
        }
        UnaryOperator<String> required = key -> Optional.ofNullable(properties.get(PREFIX + key)).orElseThrow(() -> new IllegalArgumentException(PREFIX + key + " is missing"));
        try {
            String stored = required.apply("formatVersion");
            String formatVersion = MARKED_VERSIONS.inverse()
                    .getOrDefault(stored, VERSIONS_WITH_REF_OR_SCHEMA.inverse().getOrDefault(stored, stored));
            if (!MARKED_VERSIONS.containsKey(formatVersion)) {
                throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("The lineage of the table at %s has format version %s, from a "
                        + "newer release. Upgrade the plugin").formatted(root, stored));
            }
            return Optional.of(new Lineage(
                    tableId,
                    CloneKind.ofLabel(required.apply("kind")).orElseThrow(() -> new IllegalArgumentException(PREFIX + "kind is unknown")),
                    required.apply("source"),
                    SourceFormat.ofLabel(required.apply("sourceFormat")).orElseThrow(() -> new IllegalArgumentException(PREFIX + "sourceFormat is unknown")),
                    Optional.ofNullable(properties.get(PREFIX + "sourceSchema")).map(schema -> new SchemaTableName(schema, required.apply("sourceTable"))),
                    Optional.ofNullable(properties.get(PREFIX + "sourceCatalog")),
                    StoragePath.parse(required.apply("sourceLocation")),
                    required.apply("sourceTableId"),
                    Optional.ofNullable(properties.get(SOURCE_REF)),
                    Long.parseLong(required.apply("sourceVersion")),
                    Long.parseLong(required.apply("baseVersion")),
                    formatVersion.equals(FORMAT_VERSION_WITH_BASE_IN_SOURCE),
                    Optional.ofNullable(properties.get(BASE_SCHEMA)),
                    Optional.ofNullable(properties.get(FILTER)).map(PartitionFilter::fromJson),
                    Set.copyOf(Splitter.on(',').omitEmptyStrings().splitToList(required.apply("ancestors"))),
                    Optional.ofNullable(properties.get(PREFIX + "foreignAncestor")).map(FOREIGN_TABLE::fromJson),
                    properties.keySet().stream()
                            .filter(key -> key.startsWith(OVERRIDE_PREFIX))
                            .collect(toImmutableMap(key -> key.substring(OVERRIDE_PREFIX.length()), properties::get)),
                    required.apply("createdBy"),
                    Instant.parse(required.apply("createdAt")),
                    "name".equals(properties.get(FOLLOW)) ? Follow.NAME : Follow.TABLE));
        }
        catch (IllegalArgumentException | DateTimeException e) {
            throw damaged(root, e);
        }
    }

    public static Optional<Instant> expiry(TableVersion table)
    {
        return expiry(table.tableId(), table.definition().metadata().configuration(), table.root());
    }

    public static Optional<Instant> expiry(String tableId, Map<String, String> properties, StoragePath root)
    {
        try {
            return Optional.ofNullable(properties.get(EXPIRES_AT))
                    .filter(_ -> tableId.equals(properties.getOrDefault(TableSetting.CLONE_TABLE_ID, tableId)))
                    .map(Instant::parse);
        }
        catch (DateTimeException e) {
            throw damaged(root, e);
        }
    }

    public static boolean isExpiryApproved(Map<String, String> properties)
    {
        return properties.containsKey(EXPIRES_AT) && properties.get(EXPIRES_AT).equals(properties.get(APPROVED_EXPIRY));
    }

    /**
     * The table of another format that the clone descends from, directly or through other clones.
     */
    public Optional<ForeignTable> foreignOrigin(String cloneCatalog)
    {
        if (sourceFormat == SourceFormat.DELTA) {
            return foreignAncestor;
        }
        return Optional.of(new ForeignTable(sourceFormat, qualifiedSource(cloneCatalog), sourceLocation, sourceTableId, sourceRef));
    }

    /**
     * Empty if the source was given by its location.
     */
    public Optional<TableName> qualifiedSource(String cloneCatalog)
    {
        return sourceName.map(name -> TableName.of(sourceCatalog.orElse(cloneCatalog), name));
    }

    /**
     * A new base has its own schema.
     */
    public Lineage withBase(long sourceVersion, long baseVersion, boolean baseInSource)
    {
        return withBase(sourceVersion, baseVersion, baseInSource, Optional.empty());
    }

    public Lineage withBaseSchema(Optional<String> baseSchema)
    {
        return withBase(sourceVersion, baseVersion, baseInSource, baseSchema);
    }

    /**
     * For a clone that is put back from a table with that lineage. A column that it has taken in since must not count as one that it
     * has dropped, or a publish would drop it in the source.
     */
    public Lineage restoredFrom(Optional<Lineage> other)
    {
        return withBaseSchema(other.filter(then -> then.tableId.equals(tableId) && then.baseVersion == baseVersion)
                .flatMap(Lineage::baseSchema));
    }

    private Lineage withBase(long sourceVersion, long baseVersion, boolean baseInSource, Optional<String> baseSchema)
    {
        return new Lineage(
                tableId,
                kind,
                source,
                sourceFormat,
                sourceName,
                sourceCatalog,
                sourceLocation,
                sourceTableId,
                sourceRef,
                sourceVersion,
                baseVersion,
                baseInSource,
                baseSchema,
                filter,
                ancestors,
                foreignAncestor,
                overrides,
                createdBy,
                createdAt,
                follow);
    }

    /**
     * Whether a version of the clone, with that lineage, had the same partitions of its source.
     */
    public boolean hasFilterOf(Optional<Lineage> other)
    {
        return filter.map(PartitionFilter::withoutNames).equals(other.flatMap(Lineage::filter).map(PartitionFilter::withoutNames));
    }

    /**
     * Whether the clone's changes since one of its versions must be measured against the source instead.
     */
    public boolean keptChangesSince(long version)
    {
        return baseInSource && version <= baseVersion;
    }

    public boolean isOverridden(String property)
    {
        return overrides.keySet().stream().anyMatch(given -> given.strip().equalsIgnoreCase(property));
    }

    /**
     * A clone's properties, after its base has become this one.
     */
    public Map<String, String> movedIn(Map<String, String> properties)
    {
        Map<String, String> moved = new HashMap<>(properties);
        moved.remove(BASE_SCHEMA);
        moved.putAll(toProperties());
        return moved;
    }

    public Map<String, String> toProperties()
    {
        Map<String, String> properties = new HashMap<>();
        String formatVersion = baseInSource ? FORMAT_VERSION_WITH_BASE_IN_SOURCE : FORMAT_VERSION;
        properties.put(PREFIX + "formatVersion", sourceRef.isPresent() || baseSchema.isPresent()
                ? requireNonNull(VERSIONS_WITH_REF_OR_SCHEMA.get(formatVersion))
                : formatVersion);
        properties.put(TableSetting.CLONE_TABLE_ID, tableId);
        properties.put(PREFIX + "kind", kind.label());
        properties.put(SOURCE, source);
        properties.put(PREFIX + "sourceFormat", sourceFormat.label());
        sourceName.ifPresent(name -> properties.putAll(Map.of(PREFIX + "sourceSchema", name.getSchemaName(), PREFIX + "sourceTable", name.getTableName())));
        sourceCatalog.ifPresent(catalog -> properties.put(PREFIX + "sourceCatalog", catalog));
        properties.put(PREFIX + "sourceLocation", sourceLocation.toString());
        properties.put(PREFIX + "sourceTableId", sourceTableId);
        sourceRef.ifPresent(ref -> properties.put(SOURCE_REF, ref));
        baseSchema.ifPresent(schema -> properties.put(BASE_SCHEMA, schema));
        properties.put(SOURCE_VERSION, Long.toString(sourceVersion));
        properties.put(BASE_VERSION, Long.toString(baseVersion));
        filter.ifPresent(partitions -> properties.put(FILTER, partitions.toJson()));
        properties.put(PREFIX + "ancestors", String.join(",", ancestors));
        foreignAncestor.ifPresent(table -> properties.put(PREFIX + "foreignAncestor", new String(FOREIGN_TABLE.toJsonBytes(table), UTF_8)));
        overrides.forEach((key, value) -> properties.put(OVERRIDE_PREFIX + key, value));
        properties.put(PREFIX + "createdBy", createdBy);
        properties.put(PREFIX + "createdAt", createdAt.toString());
        if (follow == Follow.NAME) {
            properties.put(FOLLOW, "name");
        }
        return properties;
    }

    static void requireKnowledgeOfMarks(Map<String, String> properties)
    {
        properties.computeIfPresent(PREFIX + "formatVersion", (_, version) -> MARKED_VERSIONS.getOrDefault(version, version));
    }

    public static TrinoException damaged(StoragePath root, RuntimeException cause)
    {
        return new TrinoException(DELTA_CLONE_BAD_LOG, "The clone.* properties of the table at %s are damaged: %s. Unset them with the engine that changed them".formatted(root, cause.getMessage()), cause);
    }
}
