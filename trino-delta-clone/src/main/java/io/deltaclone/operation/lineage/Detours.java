package io.deltaclone.operation.lineage;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.lineage.Lineage;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

/**
 * A clone's changes can reach its source past a publish: when the source is restored from a descendant of the clone. Which of them did
 * is unknown, so a merge could add rows twice. The source records a set-transaction for each such clone, holding its own version then.
 */
public final class Detours
{
    static final String APPLICATION_PREFIX = "clone.detour.";

    private Detours() {}

    /**
     * For the commit that makes the target equal this source.
     */
    public static List<SetTransaction> marks(TableVersion source, Set<String> ancestors, Snapshot target)
    {
        if (!(source instanceof Snapshot origin) || origin.tableId().equals(target.tableId())) {
            return List.of();
        }
        Optional<Lineage> lineage = Lineage.of(target);
        Set<String> applications = new TreeSet<>();
        if (ancestors.contains(target.tableId())) {
            Set<String> between = new HashSet<>(ancestors);
            between.add(origin.tableId());
            between.remove(target.tableId());
            lineage.ifPresent(own -> between.removeAll(own.ancestors()));
            // For the target's own clone, the version is known and counts as published
            Lineage.of(origin).filter(its -> its.sourceTableId().equals(target.tableId())).ifPresent(_ -> between.remove(origin.tableId()));
            between.forEach(id -> applications.add(APPLICATION_PREFIX + id));
        }
        // What has reached the target's own source since the last refresh now reaches the target
        lineage.filter(own -> own.sourceTableId().equals(origin.tableId())).ifPresent(own -> applications.addAll(sinceClonePoint(origin, own)));
        applications.remove(APPLICATION_PREFIX + target.tableId());
        return applications.stream().map(application -> new SetTransaction(application, target.version() + 1, OptionalLong.of(System.currentTimeMillis()))).toList();
    }

    public static boolean mayHaveReached(Snapshot source, Lineage clone)
    {
        return sinceClonePoint(source, clone).contains(APPLICATION_PREFIX + clone.tableId());
    }

    private static Set<String> sinceClonePoint(Snapshot source, Lineage clone)
    {
        try (Stream<SetTransaction> transactions = Publications.transactions(source, clone)) {
            return transactions.filter(mark -> mark.appId().startsWith(APPLICATION_PREFIX) && mark.version() > clone.sourceVersion()).map(SetTransaction::appId).collect(toImmutableSet());
        }
    }
}
