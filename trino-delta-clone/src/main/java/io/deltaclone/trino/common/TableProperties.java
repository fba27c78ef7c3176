package io.deltaclone.trino.common;

import com.google.common.collect.BiMap;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.RowKey;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.schema.ColumnMapping;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.enumProperty;
import static io.trino.spi.session.PropertyMetadata.longProperty;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static java.util.Locale.ENGLISH;

/**
 * The properties of CREATE TABLE and ALTER TABLE, and the Delta table properties that they stand for.
 */
public class TableProperties
{
    public static final String LOCATION = "location";
    public static final String PARTITIONED_BY = "partitioned_by";
    public static final String COLUMN_MAPPING_MODE = "column_mapping_mode";
    public static final String DELETION_VECTORS_ENABLED = "deletion_vectors_enabled";
    private static final String CHANGE_DATA_FEED_ENABLED = "change_data_feed_enabled";
    private static final String CHECKPOINT_INTERVAL = "checkpoint_interval";
    private static final String READ_ONLY = "read_only";
    private static final String EXPIRES_AT = "expires_at";
    private static final String ROW_KEY = "row_key";
    private static final String EXTRA_PROPERTIES = "extra_properties";

    /**
     * The only {@code clone.*} properties that users set.
     */
    public static final Set<String> CLONE_KEYS = Set.of(TableSetting.READ_ONLY.key(), Lineage.EXPIRES_AT);

    private static final BiMap<String, String> DELTA_KEYS = ImmutableBiMap.of(
            COLUMN_MAPPING_MODE,
            TableSetting.COLUMN_MAPPING.key(),
            CHANGE_DATA_FEED_ENABLED,
            TableSetting.CHANGE_DATA_FEED.key(),
            CHECKPOINT_INTERVAL,
            TableSetting.CHECKPOINT_INTERVAL.key(),
            DELETION_VECTORS_ENABLED,
            TableSetting.DELETION_VECTORS.key(),
            READ_ONLY,
            TableSetting.READ_ONLY.key(),
            EXPIRES_AT,
            Lineage.EXPIRES_AT);

    private final NewTableConfig defaults;

    @Inject
    TableProperties(NewTableConfig defaults)
    {
        this.defaults = defaults;
    }

    public List<PropertyMetadata<?>> declarations()
    {
        return List.of(
                stringProperty(LOCATION, "Folder of an external table", null, false),
                columnsProperty(PARTITIONED_BY, "Partition columns"),
                columnsProperty(ROW_KEY, "The columns that identify a row in a merge"),
                enumProperty(COLUMN_MAPPING_MODE, "How columns are found in data files", ColumnMapping.class, defaults.getColumnMappingMode(), false),
                booleanProperty(CHANGE_DATA_FEED_ENABLED, "Record changed rows for table_changes", null, false),
                longProperty(CHECKPOINT_INTERVAL, "Commits between checkpoints", null, TableProperties::checkInterval, false),
                booleanProperty(DELETION_VECTORS_ENABLED, "Mark deleted rows instead of rewriting their files", defaults.isDeletionVectorsEnabled(), false),
                booleanProperty(READ_ONLY, "Refuse writes through this connector", null, false),
                stringProperty(EXPIRES_AT, "When maintain_clones may drop this clone", null, false),
                new PropertyMetadata<>(EXTRA_PROPERTIES, "Other Delta table properties", Parameters.TEXT_MAP, Map.class, null, false, value -> (Map<?, ?>) value, map -> map));
    }

    public static Optional<String> location(Map<String, Object> properties)
    {
        return Optional.ofNullable((String) properties.get(LOCATION));
    }

    /**
     * In lower case, as Trino names columns.
     */
    public static List<String> partitionedBy(Map<String, Object> properties)
    {
        return names(properties.getOrDefault(PARTITIONED_BY, List.of()));
    }

    /**
     * The Delta table properties that a statement's properties set. An empty value takes one away.
     */
    public static Map<String, Optional<String>> toDelta(ConnectorSession session, Map<String, Optional<Object>> properties)
    {
        Map<String, Optional<String>> changes = new TreeMap<>();
        properties.forEach((name, value) -> {
            String key = DELTA_KEYS.get(name);
            if (key != null) {
                changes.put(key, value.map(given -> name.equals(EXPIRES_AT) ? expiry(session, (String) given) : given.toString().toLowerCase(ENGLISH)));
            }
            else if (name.equals(ROW_KEY)) {
                Optional<List<String>> columns = value.map(TableProperties::names).filter(names -> !names.isEmpty());
                columns.ifPresent(names -> changes.put(RowKey.PROPERTY, Optional.of(RowKey.format(names))));
                changes.putIfAbsent(RowKey.PROPERTY, Optional.empty());
            }
            else if (name.equals(EXTRA_PROPERTIES)) {
                changes.putAll(extraProperties(value));
            }
        });
        return changes;
    }

    /**
     * The properties that would create a table like this one, but for the extra ones: the engine can't print a map.
     */
    public Map<String, Object> describe(StoragePath location, TableDefinition definition)
    {
        Map<String, String> configuration = Maps.filterKeys(definition.metadata().configuration(), key -> !(CLONE_KEYS.contains(key) && definition.hasForeignLineage()));
        Map<String, Object> properties = new HashMap<>();
        properties.put(LOCATION, location.toString());
        if (!definition.partitionFields().isEmpty()) {
            properties.put(PARTITIONED_BY, definition.partitionFields().stream().map(field -> field.name().toLowerCase(ENGLISH)).toList());
        }
        if (!RowKey.names(definition).isEmpty()) {
            properties.put(ROW_KEY, RowKey.names(definition).stream().map(name -> name.toLowerCase(ENGLISH)).toList());
        }
        if (definition.mapping() != ColumnMapping.NONE || defaults.getColumnMappingMode() != ColumnMapping.NONE) {
            properties.put(COLUMN_MAPPING_MODE, definition.mapping());
        }
        if (definition.setting(TableSetting.DELETION_VECTORS) || defaults.isDeletionVectorsEnabled()) {
            properties.put(DELETION_VECTORS_ENABLED, definition.setting(TableSetting.DELETION_VECTORS));
        }
        for (TableSetting<?> setting : List.of(TableSetting.CHANGE_DATA_FEED, TableSetting.CHECKPOINT_INTERVAL, TableSetting.READ_ONLY)) {
            if (configuration.containsKey(setting.key())) {
                read(setting, definition).ifPresent(value -> properties.put(DELTA_KEYS.inverse().get(setting.key()), value));
            }
        }
        Optional.ofNullable(configuration.get(Lineage.EXPIRES_AT)).ifPresent(expiry -> properties.put(EXPIRES_AT, expiry));
        return properties;
    }

    /**
     * Empty for a malformed value: every query asks for the properties, and one that only writers use must not stop reads.
     */
    public static Optional<Object> read(TableSetting<?> setting, TableDefinition definition)
    {
        try {
            return Optional.of(definition.setting(setting));
        }
        catch (TrinoException _) {
            return Optional.empty();
        }
    }

    private static Map<String, Optional<String>> extraProperties(Optional<Object> value)
    {
        Map<?, ?> given = (Map<?, ?>) value.orElseThrow(() -> new TrinoException(
                INVALID_TABLE_PROPERTY,
                "extra_properties can't be reset as a whole. Remove a key by setting it to NULL: MAP(ARRAY['key'], ARRAY[CAST(NULL AS varchar)])"));
        Map<String, Optional<String>> changes = new TreeMap<>();
        given.forEach((key, text) -> {
            DELTA_KEYS.forEach((name, deltaKey) -> {
                if (deltaKey.equalsIgnoreCase(((String) key).strip())) {
                    throw new TrinoException(INVALID_TABLE_PROPERTY, "extra_properties can't hold %s. Set the table property %s instead".formatted(key, name));
                }
            });
            changes.put((String) key, Optional.ofNullable((String) text));
        });
        return changes;
    }

    private static String expiry(ConnectorSession session, String text)
    {
        return TimeArguments.parse(text, session.getTimeZoneKey().getZoneId())
                .orElseThrow(() -> new TrinoException(INVALID_TABLE_PROPERTY, "expires_at can't be '%s'. Write a time like '2026-12-01' or '2026-12-01 08:00:00 UTC', or DEFAULT for none".formatted(text)))
                .toString();
    }

    private static PropertyMetadata<?> columnsProperty(String name, String description)
    {
        return new PropertyMetadata<>(
                name, description, Parameters.TEXT_ARRAY, List.class, List.of(), false, value -> decodeNames(name, value), names -> names);
    }

    private static List<String> names(Object decoded)
    {
        return ((List<?>) decoded).stream().map(String.class::cast).collect(toImmutableList());
    }

    private static List<String> decodeNames(String property, Object names)
    {
        return ((List<?>) names).stream()
                .map(name -> {
                    if (name == null) {
                        throw new TrinoException(INVALID_TABLE_PROPERTY, property + " can't hold NULL. List column names, like ARRAY['day']");
                    }
                    return name.toString().toLowerCase(ENGLISH);
                })
                .collect(toImmutableList());
    }

    private static void checkInterval(long interval)
    {
        if (interval < 1 || interval > Integer.MAX_VALUE) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, "checkpoint_interval must be between 1 and %s, not %s".formatted(Integer.MAX_VALUE, interval));
        }
    }
}
