package io.deltaclone.operation.lineage;

import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.definition.PropertyChanges;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.Lineage;

import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Whether a clone has changes that its source lacks. Compaction, detaching, expiry and columns from the source don't count.
 */
public final class OwnChanges
{
    private OwnChanges() {}

    /**
     * A phrase that describes the first change after a version; empty if there is none.
     */
    public static Optional<String> since(Snapshot clone, long base)
    {
        if (clone.version() == base) {
            return Optional.empty();
        }
        if (Lineage.of(clone).filter(lineage -> lineage.keptChangesSince(base)).isPresent()) {
            return Optional.of("it has changes that a refresh has merged with its source's");
        }
        DeltaLog log = clone.log();
        if (base < log.earliestVersion() || base > clone.version()) {
            return Optional.of("its log no longer reaches back to version %s, so it may have changes".formatted(base));
        }
        Snapshot before = log.atVersion(base);
        TableDefinition defined = BaseSchema.ofBase(clone, base, before.definition());
        if (!PropertyChanges.withoutLineage(defined.metadata()).equals(PropertyChanges.withoutLineage(clone.definition().metadata()))
                || !defined.protocol().equals(clone.definition().protocol())
                || !CloneDefinition.clustering(before).equals(CloneDefinition.clustering(clone))) {
            return Optional.of("its schema or properties have changed since version " + base);
        }
        for (long version = base + 1; version <= clone.version(); version++) {
            if (changesRows(clone, version)) {
                return Optional.of("its version %s changed rows".formatted(version));
            }
        }
        return Optional.empty();
    }

    /**
     * Whether any commit after a version {@linkplain #changesRows changes rows}.
     */
    public static boolean changesRowsAfter(Snapshot table, long version)
    {
        return LongStream.rangeClosed(version + 1, table.version()).anyMatch(later -> changesRows(table, later));
    }

    /**
     * By the commit's own word. One that only compacts says no.
     */
    public static boolean changesRows(Snapshot table, long version)
    {
        try (Stream<Action> actions = table.log().readCommit(version)) {
            return actions.anyMatch(action -> action instanceof FileAction file && file.dataChange() && table.mayShow(file));
        }
    }
}
