package io.deltaclone.operation.source;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.filter.PartitionFilter;

import java.util.Optional;

/**
 * The version of a table that is to be cloned, in Delta's terms.
 *
 * @param table a {@link Snapshot} or a {@link ForeignVersion}
 */
public record CloneSource(Origin origin, TableVersion table)
        implements AutoCloseable
{
    /**
     * Empty unless the source is Delta.
     */
    public Optional<Snapshot> snapshot()
    {
        return table instanceof Snapshot snapshot ? Optional.of(snapshot) : Optional.empty();
    }

    /**
     * With only the partitions that a clone with this filter has.
     */
    public CloneSource through(Optional<PartitionFilter> filter)
    {
        return filter.isEmpty() ? this : new CloneSource(origin, snapshot().orElseThrow().through(filter));
    }

    @Override
    public void close()
    {
        if (table instanceof ForeignVersion foreign) {
            foreign.close();
        }
    }
}
