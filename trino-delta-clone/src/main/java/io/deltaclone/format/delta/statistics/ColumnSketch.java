package io.deltaclone.format.delta.statistics;

import io.airlift.slice.Slice;
import io.airlift.stats.cardinality.HyperLogLog;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One column's extended statistics.
 *
 * @param values a serialised HyperLogLog
 * @param bytes the size of all values; absent for a type of fixed width
 */
public record ColumnSketch(Slice values, long distinctValues, OptionalLong bytes)
{
    // As in the engine's sketches. Only those of one size can be merged
    private static final int BUCKETS = 4096;

    /**
     * Fails for a sketch that could not be merged with the engine's.
     *
     * @param values empty if all are null
     */
    public static ColumnSketch of(Optional<Slice> values, OptionalLong bytes)
    {
        return union(values.stream().toList(), bytes);
    }

    ColumnSketch plus(ColumnSketch other)
    {
        return union(List.of(values, other.values), ExtendedStatistics.sum(bytes, other.bytes));
    }

    private static ColumnSketch union(List<Slice> sketches, OptionalLong bytes)
    {
        HyperLogLog union = HyperLogLog.newInstance(BUCKETS);
        sketches.forEach(sketch -> union.mergeWith(HyperLogLog.newInstance(sketch)));
        return new ColumnSketch(union.serialize(), Math.max(0, union.cardinality()), bytes);
    }
}
