package io.deltaclone.scan.skipping;

import io.deltaclone.table.schema.DeltaType;
import org.jspecify.annotations.Nullable;

import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One column's bounds and nulls over many files. What any file leaves unsaid is unknown.
 */
public final class ColumnSummary
{
    private final Comparator<Object> order;
    private @Nullable Object minimum;
    private @Nullable Object maximum;
    private boolean boundsKnown = true;
    private long nulls;
    private boolean nullsKnown = true;

    public ColumnSummary(DeltaType type)
    {
        order = NativeOrder.of(type);
    }

    public void add(FileStatistics statistics, int column)
    {
        nullsKnown &= statistics.nulls(column).isPresent();
        nulls += statistics.nulls(column).orElse(0);
        if (!statistics.hasOnlyNulls(column) && statistics.rows().orElse(1) > 0) {
            include(statistics.minimum(column), statistics.maximum(column));
        }
    }

    public void addConstant(@Nullable Object value, long rows)
    {
        if (value == null) {
            nulls += rows;
        }
        else {
            include(value, value);
        }
    }

    private void include(@Nullable Object low, @Nullable Object high)
    {
        if (low == null || high == null) {
            boundsKnown = false;
            return;
        }
        if (minimum == null || order.compare(low, minimum) < 0) {
            minimum = low;
        }
        if (maximum == null || order.compare(high, maximum) > 0) {
            maximum = high;
        }
    }

    public Optional<Object> minimum()
    {
        return Optional.ofNullable(boundsKnown ? minimum : null);
    }

    public Optional<Object> maximum()
    {
        return Optional.ofNullable(boundsKnown ? maximum : null);
    }

    public OptionalLong nulls()
    {
        return nullsKnown ? OptionalLong.of(nulls) : OptionalLong.empty();
    }
}
