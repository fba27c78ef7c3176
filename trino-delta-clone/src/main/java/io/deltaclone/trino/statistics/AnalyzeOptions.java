package io.deltaclone.trino.statistics;

import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.SqlTimestampWithTimeZone;
import io.trino.spi.type.Type;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.INVALID_ANALYZE_PROPERTY;
import static io.trino.spi.session.PropertyMetadata.enumProperty;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * The properties of {@code ANALYZE ... WITH}.
 *
 * @param columns their names as the table spells them
 */
public record AnalyzeOptions(boolean fullRefresh, Optional<Instant> filesModifiedAfter, Optional<Set<String>> columns)
{
    private static final String MODE = "mode";
    private static final String FILES_MODIFIED_AFTER = "files_modified_after";
    private static final String COLUMNS = "columns";

    public static final List<PropertyMetadata<?>> PROPERTIES = List.of(
            enumProperty(MODE, "Whether to count only the files that are new, or all", Mode.class, Mode.INCREMENTAL, false),
            optional(FILES_MODIFIED_AFTER, "Count only the files that were modified after this time", TIMESTAMP_TZ_MILLIS),
            optional(COLUMNS, "The columns to analyze, now and in later writes", new ArrayType(VARCHAR)));

    private enum Mode
    {
        INCREMENTAL,
        FULL_REFRESH,
    }

    static AnalyzeOptions of(Map<String, Object> properties, TableDefinition table)
    {
        return new AnalyzeOptions(
                properties.get(MODE) == Mode.FULL_REFRESH,
                Optional.ofNullable((SqlTimestampWithTimeZone) properties.get(FILES_MODIFIED_AFTER))
                        .map(time -> Instant.ofEpochMilli(time.getEpochMillis())),
                Optional.ofNullable((List<?>) properties.get(COLUMNS)).map(names -> columns(names, table)));
    }

    private static Set<String> columns(List<?> names, TableDefinition table)
    {
        if (names.isEmpty()) {
            throw new TrinoException(INVALID_ANALYZE_PROPERTY, "columns is empty. Name a column, or leave it out to analyze all");
        }
        return names.stream()
                .map(name -> Optional.ofNullable((String) name).flatMap(table.schema()::field).orElseThrow(() -> new TrinoException(
                        INVALID_ANALYZE_PROPERTY,
                        "columns names '%s', which is not a column of the table. Write columns = ARRAY['%s']"
                                .formatted(name, table.schema().fields().getFirst().name()))))
                .map(DeltaField::name)
                .collect(toImmutableSet());
    }

    @SuppressWarnings("NullAway") // a property is made optional by a default of null
    private static PropertyMetadata<Object> optional(String name, String description, Type type)
    {
        return new PropertyMetadata<>(name, description, type, Object.class, null, false, value -> value, value -> value);
    }
}
