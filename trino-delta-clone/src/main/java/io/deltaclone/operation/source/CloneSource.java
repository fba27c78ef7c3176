package io.deltaclone.operation.source;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.TableVersion;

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

    @Override
    public void close()
    {
        if (table instanceof ForeignVersion foreign) {
            foreign.close();
        }
    }
}
