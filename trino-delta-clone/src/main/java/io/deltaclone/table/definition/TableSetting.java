package io.deltaclone.table.definition;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import io.deltaclone.table.schema.ColumnMapping;
import io.trino.spi.TrinoException;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_PROPERTY;
import static java.util.Locale.ENGLISH;

/**
 * A Delta table property that changes what this connector does, with its default and its syntax.
 *
 * @param parser takes the values that a user may set
 * @param foreign takes those that may only be found in a log: delta-rs stores whatever it is given
 */
public record TableSetting<T>(
        String key,
        T defaultValue,
        String example,
        Function<String, Optional<T>> parser,
        Function<String, Optional<T>> foreign)
{
    public static final String CONSTRAINT_PREFIX = "delta.constraints.";
    public static final String MAX_COLUMN_ID = "delta.columnMapping.maxColumnId";
    public static final String ROW_ID_COLUMN = "delta.rowTracking.materializedRowIdColumnName";
    public static final String ROW_COMMIT_VERSION_COLUMN = "delta.rowTracking.materializedRowCommitVersionColumnName";
    public static final String CLONE_TABLE_ID = "clone.tableId";
    public static final String STATS_COLUMNS = "delta.dataSkippingStatsColumns";

    private static final Pattern INTERVAL_PART = Pattern.compile("\\G\\s*(\\d{1,15})\\s*([a-z]+?)s?\\b");
    private static final Map<String, Duration> INTERVAL_UNITS = Map.of(
            "week", Duration.ofDays(7),
            "day", Duration.ofDays(1),
            "hour", Duration.ofHours(1),
            "minute", Duration.ofMinutes(1),
            "second", Duration.ofSeconds(1),
            "millisecond", Duration.ofMillis(1),
            "microsecond", Duration.ofNanos(1000));
    // Each interval is a retention, so a month and a year count as the longest that they can be
    private static final Map<String, Duration> FOREIGN_INTERVAL_UNITS = ImmutableMap.<String, Duration>builder()
            .putAll(INTERVAL_UNITS)
            .put("nanosecond", Duration.ofNanos(1))
            .put("month", Duration.ofDays(31))
            .put("year", Duration.ofDays(366))
            .buildOrThrow();

    public static final TableSetting<Boolean> APPEND_ONLY = flag("delta.appendOnly", false);
    public static final TableSetting<Boolean> CHANGE_DATA_FEED = flag("delta.enableChangeDataFeed", false);
    public static final TableSetting<Boolean> DELETION_VECTORS = flag("delta.enableDeletionVectors", false);
    public static final TableSetting<Boolean> ROW_TRACKING = flag("delta.enableRowTracking", false);
    public static final TableSetting<Boolean> ROW_TRACKING_SUSPENDED = flag("delta.rowTrackingSuspended", false);
    public static final TableSetting<Boolean> IN_COMMIT_TIMESTAMPS = flag("delta.enableInCommitTimestamps", false);
    public static final TableSetting<Boolean> TYPE_WIDENING = flag("delta.enableTypeWidening", false);
    public static final TableSetting<Boolean> ICEBERG_COMPAT_V1 = flag("delta.enableIcebergCompatV1", false);
    public static final TableSetting<Boolean> ICEBERG_COMPAT_V2 = flag("delta.enableIcebergCompatV2", false);
    public static final TableSetting<Boolean> LOG_CLEANUP = flag("delta.enableExpiredLogCleanup", true);
    public static final TableSetting<Boolean> STATS_AS_JSON = flag("delta.checkpoint.writeStatsAsJson", true).orDefault();
    public static final TableSetting<Boolean> STATS_AS_STRUCT = flag("delta.checkpoint.writeStatsAsStruct", true).orDefault();
    /**
     * Set by a clone's {@code read_only}; only this connector honours it.
     */
    public static final TableSetting<Boolean> READ_ONLY = flag("clone.readOnly", false);
    /**
     * Beside {@link #READ_ONLY}, it lets a refresh through.
     */
    public static final TableSetting<Boolean> REFRESHABLE = flag("clone.refreshable", false);
    /**
     * Whether a refresh repeats each version of the source.
     */
    public static final TableSetting<Boolean> HISTORY = flag("clone.history", false);

    public static final TableSetting<Long> HIGHEST_COLUMN_ID = number(MAX_COLUMN_ID, 0, 0);
    public static final TableSetting<Long> CHECKPOINT_INTERVAL = number("delta.checkpointInterval", 10, 1).orDefault();
    public static final TableSetting<Long> INDEXED_COLUMNS = number("delta.dataSkippingNumIndexedCols", 32, -1).orDefault();
    public static final TableSetting<Long> IN_COMMIT_TIMESTAMPS_SINCE_VERSION = number("delta.inCommitTimestampEnablementVersion", 0, 0);
    public static final TableSetting<Long> IN_COMMIT_TIMESTAMPS_SINCE_TIME = number("delta.inCommitTimestampEnablementTimestamp", 0, 0);
    public static final TableSetting<Long> CHECKPOINTS_PROTECTED_BEFORE = number("delta.requireCheckpointProtectionBeforeVersion", 0, 0);
    public static final TableSetting<Duration> DELETED_FILE_RETENTION = interval("delta.deletedFileRetentionDuration", Duration.ofDays(7));
    public static final TableSetting<Duration> LOG_RETENTION = interval("delta.logRetentionDuration", Duration.ofDays(30));
    public static final TableSetting<Duration> TRANSACTION_RETENTION = interval("delta.setTransactionRetentionDuration", Duration.ofMillis(Long.MAX_VALUE));
    public static final TableSetting<String> CHECKPOINT_POLICY = choice("delta.checkpointPolicy", "classic", "v2").orDefault();
    public static final TableSetting<String> ISOLATION_LEVEL = choice("delta.isolationLevel", "serializable", "writeserializable")
            // A stricter level keeps every promise of a looser one
            .orElse(text -> Optional.of(text.matches("write_serializable|snapshot_?isolation") ? "writeserializable" : "serializable"));
    public static final TableSetting<ColumnMapping> COLUMN_MAPPING = new TableSetting<>(
            "delta.columnMapping.mode",
            ColumnMapping.NONE,
            "none', 'name' or 'id",
            text -> Stream.of(ColumnMapping.values()).filter(mapping -> mapping.name().equalsIgnoreCase(text)).findFirst());

    public static final List<TableSetting<?>> ALL = List.of(
            APPEND_ONLY,
            CHANGE_DATA_FEED,
            DELETION_VECTORS,
            ROW_TRACKING,
            ROW_TRACKING_SUSPENDED,
            IN_COMMIT_TIMESTAMPS,
            TYPE_WIDENING,
            ICEBERG_COMPAT_V1,
            ICEBERG_COMPAT_V2,
            LOG_CLEANUP,
            STATS_AS_JSON,
            STATS_AS_STRUCT,
            READ_ONLY,
            CHECKPOINT_INTERVAL,
            INDEXED_COLUMNS,
            IN_COMMIT_TIMESTAMPS_SINCE_VERSION,
            IN_COMMIT_TIMESTAMPS_SINCE_TIME,
            CHECKPOINTS_PROTECTED_BEFORE,
            DELETED_FILE_RETENTION,
            LOG_RETENTION,
            TRANSACTION_RETENTION,
            CHECKPOINT_POLICY,
            ISOLATION_LEVEL,
            COLUMN_MAPPING);

    private TableSetting(String key, T defaultValue, String example, Function<String, Optional<T>> parser)
    {
        this(key, defaultValue, example, parser, _ -> Optional.empty());
    }

    /**
     * Writers enforce a CHECK constraint whatever the letter case of its key.
     */
    public static boolean isConstraint(String key)
    {
        return key.toLowerCase(ENGLISH).startsWith(CONSTRAINT_PREFIX);
    }

    public T in(Map<String, String> properties)
    {
        String text = properties.get(key);
        if (text == null) {
            return defaultValue;
        }
        return parse(text, plain -> parser.apply(plain).or(() -> foreign.apply(plain)));
    }

    /**
     * For a value that a user gives.
     */
    T parse(String text)
    {
        return parse(text, parser);
    }

    private T parse(String text, Function<String, Optional<T>> syntax)
    {
        return syntax.apply(text.strip().toLowerCase(ENGLISH))
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_INVALID_PROPERTY, "Table property %s can't be '%s'. Set it to a value like '%s'".formatted(key, text, example)));
    }

    private TableSetting<T> orElse(Function<String, Optional<T>> foreign)
    {
        return new TableSetting<>(key, defaultValue, example, parser, foreign);
    }

    // For a setting that affects speed alone.
    private TableSetting<T> orDefault()
    {
        return orElse(_ -> Optional.of(defaultValue));
    }

    private static TableSetting<Boolean> flag(String key, boolean defaultValue)
    {
        return new TableSetting<>(key, defaultValue, "true' or 'false", text -> Optional.ofNullable(Map.of("true", true, "false", false).get(text)));
    }

    private static TableSetting<Long> number(String key, long defaultValue, long minimum)
    {
        return new TableSetting<>(key, defaultValue, String.valueOf(defaultValue), text -> Optional.ofNullable(Longs.tryParse(text)).filter(value -> value >= minimum));
    }

    private static TableSetting<String> choice(String key, String defaultValue, String other)
    {
        return new TableSetting<>(key, defaultValue, defaultValue + "' or '" + other, text -> Optional.of(text).filter(Set.of(defaultValue, other)::contains));
    }

    private static TableSetting<Duration> interval(String key, Duration defaultValue)
    {
        return new TableSetting<>(key, defaultValue, "interval 7 days", text -> parseInterval(text, INTERVAL_UNITS))
                .orElse(text -> parseInterval(text, FOREIGN_INTERVAL_UNITS));
    }

    private static Optional<Duration> parseInterval(String text, Map<String, Duration> units)
    {
        String parts = text.startsWith("interval") ? text.substring("interval".length()) : text;
        Matcher part = INTERVAL_PART.matcher(parts);
        Duration total = Duration.ZERO;
        int end = 0;
        while (part.find()) {
            Duration unit = units.get(part.group(2));
            if (unit == null || Long.parseLong(part.group(1)) > Long.MAX_VALUE / 16 / Math.max(1, unit.toMillis())) {
                return Optional.empty();
            }
            total = total.plus(unit.multipliedBy(Long.parseLong(part.group(1))));
            end = part.end();
        }
        return end > 0 && end == parts.length() ? Optional.of(total) : Optional.empty();
    }
}
