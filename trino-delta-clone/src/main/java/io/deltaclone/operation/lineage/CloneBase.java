package io.deltaclone.operation.lineage;

import io.deltaclone.format.delta.Snapshot;
import io.trino.spi.TrinoException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BASE_EXPIRED;

/**
 * A clone's base: its own version at the last create, refresh or publish.
 */
public final class CloneBase
{
    private CloneBase() {}

    public static Snapshot load(Snapshot clone, long version, Object name)
    {
        if (version == clone.version()) {
            return clone;
        }
        if (version < clone.log().earliestVersion()) {
            throw new TrinoException(DELTA_CLONE_BASE_EXPIRED,
                    ("The base of %s, its version %s, has left the log (delta.logRetentionDuration), "
                            + "so its changes are unknown. Compare it with its source by changed_rows, and write there what should stay")
                            .formatted(name, version));
        }
        return clone.log().atVersion(version);
    }
}
