package io.deltaclone.operation.lineage;

import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.TableName;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;

import java.util.function.Supplier;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BASE_EXPIRED;

/**
 * A clone's base: its own version at the last create, refresh or publish, or the source's version that a refresh has merged in.
 */
public final class CloneBase
{
    private CloneBase() {}

    /**
     * @param version the clone's last that the source is known to have had
     */
    public static Snapshot of(TableName name, Snapshot clone, Lineage lineage, Supplier<Snapshot> source, long version)
    {
        if (!lineage.keptChangesSince(version)) {
            return load(clone, version, name);
        }
        DeltaLog log = source.get().log();
        if (lineage.sourceVersion() < log.earliestVersion()) {
            throw new TrinoException(DELTA_CLONE_BASE_EXPIRED, ("The base of %s, version %s of its source, has left the log "
                    + "(delta.logRetentionDuration), so its changes are unknown. Compare it with its source by changed_rows, and write "
                    + "there what should stay").formatted(name, lineage.sourceVersion()));
        }
        return log.atVersion(lineage.sourceVersion()).through(lineage.filter());
    }

    public static Snapshot load(Snapshot clone, long version, Object name)
    {
        if (version == clone.version()) {
            return clone;
        }
        if (version < clone.log().earliestVersion()) {
            throw new TrinoException(DELTA_CLONE_BASE_EXPIRED,
                    ("The base of %s, its version %s, has left the log (delta.logRetentionDuration, or a purge), "
                            + "so its changes are unknown. Compare it with its source by changed_rows, and write there what should stay")
                            .formatted(name, version));
        }
        return clone.log().atVersion(version);
    }
}
