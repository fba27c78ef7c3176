package io.deltaclone.table.filter;

import com.google.common.base.Ascii;
import io.airlift.json.JsonCodec;
import io.airlift.json.JsonCodecFactory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;

import java.util.List;
import java.util.Map;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_FILTER;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_REPARTITIONED;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

/**
 * The partitions that a filtered clone has of its source: those that pass the test of every column. It outlives a change of the columns'
 * names, and a widening of their types.
 */
public record PartitionFilter(List<ColumnFilter> columns)
{
    private static final JsonCodec<PartitionFilter> CODEC = new JsonCodecFactory().jsonCodec(PartitionFilter.class);
    private static final int MOST_CHARACTERS_SHOWN = 1000;

    public PartitionFilter
    {
        checkArgument(columns != null && !columns.isEmpty(), "it names no column");
        columns = columns.stream().sorted(comparing(ColumnFilter::physicalName)).toList();
    }

    /**
     * @param domains of partition columns
     */
    public static PartitionFilter of(TableDefinition table, Map<DeltaField, Domain> domains)
    {
        return new PartitionFilter(domains.entrySet().stream().map(column -> exactly(table, column.getKey(), column.getValue())).toList());
    }

    // What is stored must select the very partitions that the statement did.
    private static ColumnFilter exactly(TableDefinition table, DeltaField field, Domain domain)
    {
        try {
            ColumnFilter stored = ColumnFilter.of(field, table, domain);
            Domain read = stored.toDomain();
            checkArgument(read.contains(domain) && domain.contains(read), "a value does not read back");
            return stored;
        }
        catch (TrinoException | IllegalArgumentException e) {
            throw new TrinoException(DELTA_CLONE_INVALID_FILTER, ("The WHERE clause compares %s with a value that Delta can't store as a "
                    + "partition value. Use one that a partition could have").formatted(field.name()), e);
        }
    }

    /**
     * @throws IllegalArgumentException if the text is damaged
     */
    public static PartitionFilter fromJson(String json)
    {
        PartitionFilter filter = CODEC.fromJson(json);
        try {
            filter.withoutNames();
        }
        catch (TrinoException e) {
            throw new IllegalArgumentException("a value in the filter is not of its column's type", e);
        }
        return filter;
    }

    public String toJson()
    {
        return CODEC.toJson(this);
    }

    /**
     * Equal for two filters that differ only in what their columns are called.
     */
    public Map<String, Domain> withoutNames()
    {
        return columns.stream().collect(toImmutableMap(ColumnFilter::physicalName, ColumnFilter::toDomain));
    }

    public boolean fits(TableDefinition table)
    {
        return columns.stream().allMatch(column -> column.findIn(table).isPresent());
    }

    /**
     * Fails unless it {@link #fits}.
     */
    public Partitions in(TableDefinition table, StoragePath root)
    {
        return new Partitions(table, columns.stream()
                .map(column -> Map.entry(column.findIn(table).orElseThrow(() -> repartitioned(root, column)), column))
                .collect(toImmutableMap(Map.Entry::getKey, found -> found.getValue().toDomain(found.getKey()))));
    }

    private TrinoException repartitioned(StoragePath root, ColumnFilter column)
    {
        return new TrinoException(DELTA_CLONE_REPARTITIONED, ("The clone has the partitions WHERE %s, but the table at %s is not "
                + "partitioned by a column %s of type %s. Nothing was changed. Keep the clone's changes, if it has any, in a deep_clone of "
                + "it. Then clone again, with a WHERE on the source's present partition columns and mode => 'refresh' or 'replace'")
                .formatted(this, root, column.column(), column.type()));
    }

    /**
     * As SQL, cut short if it is very long.
     */
    @Override
    public String toString()
    {
        return Ascii.truncate(columns.stream().map(ColumnFilter::toSql).collect(joining(" AND ")), MOST_CHARACTERS_SHOWN, "...");
    }
}
