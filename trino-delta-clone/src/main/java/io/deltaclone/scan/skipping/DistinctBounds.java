package io.deltaclone.scan.skipping;

import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.Estimate;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Counts the different bounds that files have for a string column: it holds about that many values at least.
 * Without a count, the optimizer can't estimate {@code column = 'text'}, and then no longer orders joins by size.
 * Too low a count only makes that condition seem less selective, and after it the column has just the constants' values.
 * Elsewhere it would mislead, so no other column gets one.
 */
public final class DistinctBounds
{
    private static final int MAX_COUNTED = 1000;

    private final boolean wanted;
    private final Set<Object> bounds = new HashSet<>();

    public DistinctBounds(Column column, TupleDomain<Column> conditions)
    {
        Domain domain = conditions.getDomains().orElse(Map.of()).get(column);
        this.wanted = column.leaf().type() == Primitive.STRING && domain != null && domain.getValues().isDiscreteSet();
    }

    public void add(FileStatistics statistics, int column)
    {
        if (wanted && bounds.size() < MAX_COUNTED && statistics.minimum(column) != null && statistics.maximum(column) != null) {
            bounds.add(statistics.minimum(column));
            bounds.add(statistics.maximum(column));
        }
    }

    public Estimate estimate()
    {
        return bounds.isEmpty() ? Estimate.unknown() : Estimate.of(bounds.size());
    }
}
