package io.deltaclone.trino.statistics;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.deltaclone.format.delta.statistics.ColumnSketch;
import io.deltaclone.format.delta.statistics.ExtendedStatistics;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType.Decimal;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.block.Block;
import io.trino.spi.statistics.ColumnStatisticMetadata;
import io.trino.spi.statistics.ColumnStatisticType;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatisticsMetadata;
import org.jspecify.annotations.Nullable;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.statistics.ColumnStatisticType.NUMBER_OF_DISTINCT_VALUES_SUMMARY;
import static io.trino.spi.statistics.ColumnStatisticType.TOTAL_SIZE_IN_BYTES;
import static io.trino.spi.statistics.TableStatisticType.ROW_COUNT;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.HyperLogLogType.HYPER_LOG_LOG;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

/**
 * What the engine is asked to compute over the rows that it writes or analyzes, and its answer as statistics.
 */
record Aggregations(List<DeltaField> columns, Optional<Set<String>> chosenColumns)
{
    static Aggregations of(List<DeltaField> fields, Optional<Set<String>> chosen)
    {
        return new Aggregations(
                fields.stream()
                        .filter(field -> field.type() instanceof Decimal
                                || (field.type() instanceof Primitive && field.type() != Primitive.VARIANT))
                        .filter(field -> chosen.map(names -> names.stream().anyMatch(field.name()::equalsIgnoreCase)).orElse(true))
                        .toList(),
                chosen);
    }

    TableStatisticsMetadata request()
    {
        Stream<ColumnStatisticMetadata> sketches = columns.stream().map(column -> key(column, NUMBER_OF_DISTINCT_VALUES_SUMMARY));
        Stream<ColumnStatisticMetadata> sizes = columns.stream()
                .filter(column -> column.type() == Primitive.STRING || column.type() == Primitive.BINARY)
                .map(column -> key(column, TOTAL_SIZE_IN_BYTES));
        return new TableStatisticsMetadata(Stream.concat(sketches, sizes).collect(toImmutableSet()), Set.of(ROW_COUNT), List.of());
    }

    ExtendedStatistics result(Collection<ComputedStatistics> computed, TableDefinition table, Instant countedUpTo)
    {
        ComputedStatistics answer = requireNonNull(Iterables.getOnlyElement(computed));
        ImmutableMap.Builder<String, ColumnSketch> sketches = ImmutableMap.builder();
        for (DeltaField column : columns) {
            Block values = requireNonNull(answer.getColumnStatistics().get(key(column, NUMBER_OF_DISTINCT_VALUES_SUMMARY)));
            ColumnSketch sketch = ColumnSketch.of(
                    values.isNull(0) ? Optional.empty() : Optional.of(HYPER_LOG_LOG.getSlice(values, 0)),
                    count(answer.getColumnStatistics().get(key(column, TOTAL_SIZE_IN_BYTES))));
            // A new table's physical names are settled only after the request
            sketches.put(table.schema().field(column.name()).orElseThrow().physicalName(table.mapping()), sketch);
        }
        OptionalLong rows = count(answer.getTableStatistics().get(ROW_COUNT));
        return new ExtendedStatistics(countedUpTo, rows, sketches.buildOrThrow(), chosenColumns);
    }

    private static OptionalLong count(@Nullable Block block)
    {
        return block == null ? OptionalLong.empty() : OptionalLong.of(block.isNull(0) ? 0 : BIGINT.getLong(block, 0));
    }

    private static ColumnStatisticMetadata key(DeltaField column, ColumnStatisticType type)
    {
        return new ColumnStatisticMetadata(column.name().toLowerCase(ENGLISH), type);
    }
}
