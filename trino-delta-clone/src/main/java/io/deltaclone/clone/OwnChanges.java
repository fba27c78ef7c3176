package io.deltaclone.clone;

import io.deltaclone.log.DeltaLog;
import io.deltaclone.log.Snapshot;
import io.deltaclone.log.action.Action;
import io.deltaclone.log.action.FileAction;
import io.deltaclone.log.action.Metadata;
import io.deltaclone.log.feature.PropertyChanges;
import io.deltaclone.registry.Lineage;

import java.util.Optional;
import java.util.stream.Stream;

/**
 * Whether a clone has been changed since it last equalled its source. Compaction, detaching and expiry don't count.
 */
final class OwnChanges
{
    private OwnChanges() {}

    /**
     * A phrase that describes the first change; empty if there is none.
     */
    static Optional<String> find(Snapshot clone, Lineage lineage)
    {
        if (clone.version() == lineage.baseVersion()) {
            return Optional.empty();
        }
        DeltaLog log = clone.log();
        if (lineage.baseVersion() < log.earliestVersion() || lineage.baseVersion() > clone.version()) {
            return Optional.of("its log no longer reaches back to version %s, so it may have changes".formatted(lineage.baseVersion()));
        }
        if (!withoutCloneProperties(log.atVersion(lineage.baseVersion())).equals(withoutCloneProperties(clone))) {
            return Optional.of("its schema or properties have changed since version " + lineage.baseVersion());
        }
        for (long version = lineage.baseVersion() + 1; version <= clone.version(); version++) {
            try (Stream<Action> actions = log.readCommit(version)) {
                if (actions.anyMatch(action -> action instanceof FileAction file && file.dataChange())) {
                    return Optional.of("its version %s changed rows".formatted(version));
                }
            }
        }
        return Optional.empty();
    }

    private static Metadata withoutCloneProperties(Snapshot table)
    {
        return PropertyChanges.withoutLineage(table.definition().metadata());
    }
}
