package io.deltaclone.operation.clone.delta;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.CommitRange;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.LateStart;
import io.deltaclone.format.delta.PurgedLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.lineage.CloneBase;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.lineage.RefreshCommit;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;

import java.util.Map;
import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_HISTORY_GAP;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;

/**
 * The versions of a source that a clone with history lacks.
 *
 * @param first the first that the target is to get. It is past the source's last if the target has used up that number already
 * @param startsLate whether the target's log is still to begin, at a later version than 0
 */
record HistoryPlan(CloneDecision<OpenDeltaTable> decision, CommitRange source, DeltaLog log, long first, boolean startsLate)
{
    /**
     * Refuses a source whose versions don't continue the target's, or that the caller may not read in full. Writes nothing.
     */
    static HistoryPlan of(Call call, CloneDecision<OpenDeltaTable> decision, Snapshot last, DeltaLog log)
    {
        CommitRange source = CommitRange.upTo(last);
        long oldest = source.oldestVersion();
        long version = decision.existing().map(OpenDeltaTable::version).orElse(-1L);
        boolean isPending = version >= 0 && !decision.named() && new LateStart(log).isPending();
        long first;
        if (version < 0 || (isPending && version == 0)) {
            first = source.hasCommit(oldest) ? oldest : Math.min(oldest + 1, last.version());
        }
        else {
            first = isPending ? version : version + 1;
        }
        HistoryPlan plan = new HistoryPlan(decision, source, log, first, isPending || (version < 0 && first > 0));
        if (!isPending) {
            plan.existing().ifPresent(plan::checkNotRewound);
            plan.existing().ifPresent(plan::checkGoesForward);
        }
        if (first <= last.version() && (!source.hasCommit(first) || (version < 0 || isPending ? first : version) < oldest)) {
            last.checkNotDropped();
            throw plan.gap(oldest);
        }
        plan.checkEachDefinition(call);
        return plan;
    }

    private TrinoException gap(long oldest)
    {
        boolean purged = source.hasCommit(oldest) && CloneCommits.hasOperation(source.summary(oldest), PurgedLog.OPERATION);
        String cause = purged
                ? "the source was purged in its version %s, and this clone may still hold what that removed".formatted(oldest)
                : "the source's log no longer reaches back that far without a gap (delta.logRetentionDuration)";
        return new TrinoException(DELTA_CLONE_HISTORY_GAP, ("Can't add version %s of %s to %s: %s. Clone to a new name with "
        + "history => true%s; or pass history => false to go on without the source's numbers").formatted(
                first,
                decision.origin().displayName(),
                decision.target().qualifiedName(),
                cause,
                purged ? "" : ", and keep this clone for the older versions"));
    }

    // A schema's refresh chooses versions too, by its instant, and a later run may have overtaken it.
    private void checkGoesForward(Snapshot clone)
    {
        if (decision.mode() == CloneMode.REFRESH && decision.origin().chosen() && hasTakenLater(clone, source.last())) {
            throw new TrinoException(DELTA_CLONE_HISTORY_CONFLICT, ("Can't refresh %s to version %s of %s: it has later ones already, and "
                    + "going back would use up a version number of its history. Read that version with FOR VERSION AS OF, or refresh to "
                    + "the latest").formatted(decision.target().qualifiedName(), last(), decision.origin().displayName()));
        }
    }

    static boolean hasTakenLater(Snapshot clone, Snapshot original)
    {
        return Lineage.of(clone)
                .filter(lineage -> lineage.sourceTableId().equals(original.tableId()) && lineage.sourceVersion() > original.version())
                .isPresent();
    }

    // A folder that is put back from a backup keeps its table id, and gives its newer numbers to other commits.
    private void checkNotRewound(Snapshot clone)
    {
        Lineage.of(clone).filter(lineage -> lineage.sourceTableId().equals(source.last().tableId())).ifPresent(lineage -> {
            long taken = lineage.sourceVersion();
            boolean rewound = source.hasCommit(taken)
                    ? taken == lineage.baseVersion() && repeatsAnotherCommit(clone, lineage)
                    : taken > source.last().log().latest().version();
            if (rewound) {
                throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, ("%s no longer has the version %s that %s took from it: it has been "
                        + "rebuilt, or put back from an older copy. The clone may hold the last of those rows, so keep it, and clone the "
                        + "source to a new name").formatted(decision.origin().displayName(), taken, decision.target().qualifiedName()));
            }
        });
    }

    private boolean repeatsAnotherCommit(Snapshot clone, Lineage lineage)
    {
        long taken = lineage.sourceVersion();
        return RefreshCommit.last(clone, lineage).flatMap(RefreshCommit::original)
                .filter(original -> isRepeated(clone, taken) && !original.equals(RefreshCommit.identify(source.summary(taken))))
                .isPresent();
    }

    // A publish moves the base too, to a version that the clone wrote itself.
    private static boolean isRepeated(Snapshot clone, long version)
    {
        return Lineage.of(clone.version() == version ? clone : CloneBase.load(clone, version, clone.root()))
                .filter(then -> then.baseVersion() == version)
                .isPresent();
    }

    // An old version shows columns that have been dropped since.
    private void checkEachDefinition(Call call)
    {
        TableDefinition checked = source.last().definition();
        for (long version = first; version < last(); version++) {
            call.checkCancelled().run();
            Snapshot old = source.at(version);
            if (!old.definition().schema().equals(checked.schema())) {
                decision.origin().name().ifPresent(name -> call.rights().checkCanReadAll(name, old));
            }
            Protocols.checkWritable(old.definition().protocol(), old.root(), "clone version %s of".formatted(version));
            definition(old, existing());
            checked = old.definition();
        }
    }

    long last()
    {
        return source.last().version();
    }

    Optional<Snapshot> existing()
    {
        return decision.existing().map(OpenDeltaTable::snapshot);
    }

    /**
     * Whether the target's last version is the source's last, and one of the two was made from the other.
     */
    boolean isComplete()
    {
        return !startsLate && first == last() + 1 && existing().filter(target ->
                Lineage.of(target).filter(own -> repeats(own, source.last()) && own.kind() == decision.kind()).isPresent()
                        || decision.origin().lineage().filter(its -> repeats(its, target)).isPresent()).isPresent();
    }

    private static boolean repeats(Lineage lineage, Snapshot original)
    {
        return lineage.sourceTableId().equals(original.tableId())
                && lineage.sourceVersion() == original.version()
                && lineage.baseVersion() == original.version();
    }

    /**
     * Each version of the target is a whole clone of the source's, so that a job which stops between two leaves nothing to mend.
     */
    TableDefinition definition(Snapshot original, Optional<Snapshot> previous)
    {
        return definition(original, previous, original.version());
    }

    TableDefinition definition(Snapshot original, Optional<Snapshot> previous, long base)
    {
        Map<String, String> versions = Map.of(
                Lineage.SOURCE_VERSION, Long.toString(original.version()),
                Lineage.BASE_VERSION, Long.toString(base));
        return DeltaMaker.define(decision, original, versions, previous);
    }

    /**
     * The plan that would make the target equal one version in a single commit.
     */
    DeltaClonePlan toEqual(long version)
    {
        Snapshot original = source.at(version);
        return new DeltaClonePlan(decision, definition(original, existing()), source.last(), original, log);
    }
}
