package io.deltaclone.table.definition;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.trino.spi.TrinoException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static java.util.Locale.ENGLISH;
import static java.util.UUID.randomUUID;

/**
 * Applies Delta table properties that a user gave, refusing those that would make the table's promises untrue.
 */
public final class PropertyChanges
{
    public static final String LINEAGE_PREFIX = "clone.";
    /**
     * No column of a table with a change data feed can have one of these names.
     */
    public static final List<String> CHANGE_FEED_COLUMNS = List.of("_change_type", "_commit_version", "_commit_timestamp");

    private static final Set<String> MANAGED = Set.of(
            TableSetting.MAX_COLUMN_ID,
            TableSetting.ROW_ID_COLUMN,
            TableSetting.ROW_COMMIT_VERSION_COLUMN,
            TableSetting.ROW_TRACKING_SUSPENDED.key(),
            TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_VERSION.key(),
            TableSetting.IN_COMMIT_TIMESTAMPS_SINCE_TIME.key(),
            TableSetting.CHECKPOINTS_PROTECTED_BEFORE.key());

    // Other engines act on these, and they can't make a table invalid.
    private static final Set<String> PASSED_ON = Set.of(
            TableSetting.STATS_COLUMNS,
            "delta.autoOptimize.autoCompact",
            "delta.autoOptimize.optimizeWrite",
            "delta.checkpointRetentionDuration",
            "delta.dataSkippingStringPrefixLength",
            "delta.parquet.compression.codec",
            "delta.randomizeFilePrefixes",
            "delta.randomPrefixLength",
            "delta.targetFileSize",
            "delta.tuneFileSizesForRewrites");

    private static final Map<String, String> SPELLINGS = Maps.uniqueIndex(
            Iterables.concat(MANAGED, PASSED_ON, TableSetting.ALL.stream().map(TableSetting::key).filter(key -> !MANAGED.contains(key)).toList()),
            key -> key.toLowerCase(ENGLISH));

    // Promises about every file. Only switching one on adds its feature, and only a table without files may do that.
    private static final Map<TableSetting<Boolean>, TableFeature> FILE_PROMISES = ImmutableMap.of(
            TableSetting.ROW_TRACKING, TableFeature.ROW_TRACKING,
            TableSetting.ICEBERG_COMPAT_V1, TableFeature.ICEBERG_COMPAT_V1,
            TableSetting.ICEBERG_COMPAT_V2, TableFeature.ICEBERG_COMPAT_V2);

    private PropertyChanges() {}

    /**
     * For a table that may hold data already.
     */
    public static TableDefinition apply(TableDefinition table, Map<String, String> changes)
    {
        TableDefinition changed = change(table, changes, ColumnIds::assignKeepingNames);
        if (changed.mapping() != table.mapping() && (table.mapping() != ColumnMapping.NONE || changed.mapping() != ColumnMapping.NAME)) {
            throw refused(TableSetting.COLUMN_MAPPING.key(), "existing files allow only the change from 'none' to 'name'. Copy the table with CREATE TABLE AS instead");
        }
        for (TableSetting<Boolean> setting : FILE_PROMISES.keySet()) {
            if (changed.setting(setting) && !table.setting(setting)) {
                throw refused(setting.key(), "existing files would have to be rewritten or numbered first. Switch it on with Spark, or on a new table");
            }
        }
        return changed;
    }

    /**
     * For a table that has no files yet.
     */
    public static TableDefinition applyToNewTable(TableDefinition table, Map<String, String> changes)
    {
        return withRowTrackingColumns(change(table, changes, ColumnIds::assign));
    }

    /**
     * Names the hidden columns in which rewrites keep row ids, unless the table has them or does not track rows.
     */
    public static TableDefinition withRowTrackingColumns(TableDefinition table)
    {
        if (!table.tracksRows()) {
            return table;
        }
        Map<String, String> properties = new HashMap<>(table.metadata().configuration());
        properties.putIfAbsent(TableSetting.ROW_ID_COLUMN, "_row-id-col-" + randomUUID());
        properties.putIfAbsent(TableSetting.ROW_COMMIT_VERSION_COLUMN, "_row-commit-version-col-" + randomUUID());
        return table.withMetadata(table.metadata().withConfiguration(properties));
    }

    private static TableDefinition change(TableDefinition table, Map<String, String> changes, UnaryOperator<Metadata> assignIds)
    {
        Map<String, String> properties = new HashMap<>(table.metadata().configuration());
        List<TableFeature> features = new ArrayList<>();
        changes.forEach((typedKey, value) -> {
            String key = SPELLINGS.getOrDefault(typedKey.strip().toLowerCase(ENGLISH), typedKey.strip());
            if (value == null) {
                throw refused(key, "its value is null. Give a string");
            }
            // Repeating a value, as the output of SHOW CREATE TABLE does, changes nothing
            if (value.equals(properties.get(key)) && !isLineage(key)) {
                return;
            }
            if (key.toLowerCase(ENGLISH).startsWith(Protocols.FEATURE_PROPERTY_PREFIX)) {
                features.add(requestedFeature(key, value));
            }
            else {
                objection(key).ifPresent(reason -> {
                    throw refused(key, reason);
                });
                properties.put(key, normalize(key, value));
            }
        });
        features.addAll(Maps.filterKeys(FILE_PROMISES, setting -> setting.in(properties) && !table.setting(setting)).values());
        Metadata metadata = table.metadata().withConfiguration(properties);
        if (TableSetting.COLUMN_MAPPING.in(properties) != table.mapping()) {
            metadata = assignIds.apply(metadata);
        }
        TableDefinition changed = new TableDefinition(Protocols.with(table.protocol(), features), table.metadata()).withMetadata(metadata);
        checkConsistent(changed);
        if (!Objects.equals(properties.get(TableSetting.STATS_COLUMNS), table.metadata().configuration().get(TableSetting.STATS_COLUMNS))) {
            checkStatisticsColumns(changed, properties.getOrDefault(TableSetting.STATS_COLUMNS, ""));
        }
        return changed;
    }

    public static boolean isLineage(String key)
    {
        return key.toLowerCase(ENGLISH).startsWith(LINEAGE_PREFIX);
    }

    public static Metadata withoutLineage(Metadata metadata)
    {
        return metadata.withConfiguration(Maps.filterKeys(metadata.configuration(), key -> !isLineage(key)));
    }

    /**
     * The protocol may differ too, but only by features that the metadata called for already.
     */
    public static boolean differOnlyInLineage(TableDefinition before, TableDefinition after)
    {
        return withoutLineage(after.metadata()).equals(withoutLineage(before.metadata()))
                && (after.protocol().equals(before.protocol())
                || after.protocol().equals(Protocols.covering(before.protocol(), before.metadata())));
    }

    private static Optional<String> objection(String key)
    {
        if (isLineage(key)) {
            return Optional.of("the connector records lineage itself. Use read_only and expires_after when cloning, or the table properties read_only and expires_at");
        }
        if (MANAGED.contains(key)) {
            return Optional.of("writers maintain it themselves. Leave it out");
        }
        if (TableSetting.isConstraint(key)) {
            return Optional.of("the table's rows have not been checked against it. Add the constraint with Spark");
        }
        if (key.isEmpty() || (key.toLowerCase(ENGLISH).startsWith("delta.") && !SPELLINGS.containsValue(key))) {
            return Optional.of("this connector does not know it. Check the spelling, or set it with an engine that does");
        }
        return Optional.empty();
    }

    // Other engines parse these more strictly than we do.
    private static String normalize(String key, String value)
    {
        for (TableSetting<?> setting : TableSetting.ALL) {
            if (setting.key().equals(key)) {
                Object parsed = setting.parse(value);
                if (setting.equals(TableSetting.ISOLATION_LEVEL)) {
                    return parsed.equals("serializable") ? "Serializable" : "WriteSerializable";
                }
                String text = value.strip().toLowerCase(ENGLISH);
                if (parsed instanceof Long number && number > Integer.MAX_VALUE) {
                    throw refused(key, "other engines take at most %s. Give a smaller number".formatted(Integer.MAX_VALUE));
                }
                return parsed instanceof Duration ? "interval " + text.replace("interval", "").replaceAll("(\\d)\\s*([a-z])", "$1 $2").strip() : text;
            }
        }
        return value;
    }

    private static TableFeature requestedFeature(String key, String value)
    {
        if (!Set.of("supported", "enabled").contains(value.strip().toLowerCase(ENGLISH))) {
            throw refused(key, "its only value is 'supported'");
        }
        return TableFeature.named(key.substring(Protocols.FEATURE_PROPERTY_PREFIX.length()))
                .filter(feature -> !Set.of(TableFeature.CLUSTERING, TableFeature.LIQUID, TableFeature.ROW_TRACKING).contains(feature))
                .orElseThrow(() -> refused(key, "this connector can't add that feature. Check the spelling, or add it with an engine that can"));
    }

    /**
     * For a definition that was put together from two tables.
     */
    public static void checkCombination(TableDefinition table)
    {
        checkConsistent(table);
        RowKey.columns(table);
        Optional.ofNullable(table.metadata().configuration().get(TableSetting.STATS_COLUMNS)).ifPresent(list -> checkStatisticsColumns(table, list));
    }

    private static void checkConsistent(TableDefinition table)
    {
        IcebergCompatibility.check(table);
        if (table.setting(TableSetting.CHANGE_DATA_FEED)) {
            for (String reserved : CHANGE_FEED_COLUMNS) {
                if (table.schema().field(reserved).isPresent()) {
                    throw refused(TableSetting.CHANGE_DATA_FEED.key(), "the feed needs the column name %s for itself. Rename that column".formatted(reserved));
                }
            }
        }
    }

    // Spark refuses to write to a table that names anything else here.
    private static void checkStatisticsColumns(TableDefinition table, String list)
    {
        for (List<String> path : ColumnLists.parse(list)) {
            DeltaType type = new DeltaStruct(table.dataFields());
            for (String name : path) {
                type = (type instanceof DeltaStruct struct ? struct.field(name) : Optional.<DeltaField>empty())
                        .orElseThrow(() -> refused(TableSetting.STATS_COLUMNS, "%s is no column of the table, or a partition column. Check the spelling".formatted(String.join(".", path))))
                        .type();
            }
        }
    }

    static TrinoException refused(String key, String reason)
    {
        return new TrinoException(DELTA_CLONE_INVALID_PROPERTY, "Can't set table property '%s': %s".formatted(key, reason));
    }
}
