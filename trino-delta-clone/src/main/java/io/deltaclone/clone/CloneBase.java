package io.deltaclone.clone;

import io.deltaclone.log.Snapshot;
import io.deltaclone.log.action.SetTransaction;
import io.deltaclone.registry.Lineage;
import io.trino.spi.TrinoException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BASE_EXPIRED;

/**
 * A clone's base: its own version at the last create, refresh or publish.
 */
public final class CloneBase
{
    private CloneBase() {}

    /**
     * A publish commits to the source first, so the set-transaction there outranks what the clone records.
     */
    public static long version(Lineage lineage, Snapshot source)
    {
        SetTransaction published = source.transactions().get(lineage.tableId());
        return published == null ? lineage.baseVersion() : Math.max(published.version(), lineage.baseVersion());
    }

    public static Snapshot load(Snapshot clone, long version, Object name)
    {
        if (version == clone.version()) {
            return clone;
        }
        if (version < clone.log().earliestVersion()) {
            throw new TrinoException(DELTA_CLONE_BASE_EXPIRED, "The base of %s, its version %s, has left the log (delta.logRetentionDuration), so its changes are unknown. Compare it with its source by changed_rows, or refresh it with discard_changes => true"
                    .formatted(name, version));
        }
        return clone.log().atVersion(version);
    }
}
