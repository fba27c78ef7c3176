package io.deltaclone.model;

import com.google.common.collect.Multisets;
import io.deltaclone.model.ModelTable.Change;
import io.deltaclone.model.ModelTable.Lineage;

import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_PUBLISH_CONFLICT;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A publish takes the clone's lost rows from its source and adds the gained ones, or is refused.
 */
record PublishSteps(Family family)
{
    Optional<Step> publish(boolean merge)
    {
        Predicate<ModelTable> hasChanges = clone -> family.reachesSource(clone) && clone.wasEditedSince(clone.lineage.orElseThrow().baseVersion());
        Predicate<ModelTable> suits = clone -> family.isOpenBranch(clone) && merge != clone.lineage.orElseThrow().source().contents().equals(clone.base());
        return family.any(hasChanges.and(suits)).or(() -> family.mostly(hasChanges.and(_ -> merge || family.oneIn(2)))).map(clone -> {
            Step step = new Step("CALL system.publish_clone('%s.%s', %s)", family.schema, clone.name, merge);
            if (!family.reachesSource(clone)) {
                return step.refusedIf(true, clone.lineage.isEmpty() ? DELTA_CLONE_NOT_A_CLONE : DELTA_CLONE_SOURCE_CHANGED);
            }
            return expect(step, clone, clone.lineage.get(), merge);
        });
    }

    private static Step expect(Step step, ModelTable clone, Lineage lineage, boolean merge)
    {
        ModelTable source = lineage.source();
        Set<Change> ours = clone.changesSince(lineage.baseVersion());
        Set<Change> theirs = source.changesSince(lineage.sourceVersion());
        boolean edited = clone.wasEditedSince(lineage.baseVersion());
        boolean differs = !clone.contents().equals(clone.base());
        boolean diverged = !source.contents().equals(clone.base());
        return step.refusedIf(differs && (merge && !clone.reachedSourceByDetour ? !source.contents().hasSchemaOf(clone.base()) : diverged), DELTA_CLONE_PUBLISH_CONFLICT)
                .mayBeRefusedIf(edited && !theirs.isEmpty(), DELTA_CLONE_PUBLISH_CONFLICT)
                // Vectors that the source does not allow, or row tracking
                .mayBeRefusedIf(edited && (mayBeRedefined(ours) || mayBeRedefined(theirs)), DELTA_CLONE_UNSUPPORTED_FEATURE)
                .mayBeRefusedIf(edited && !theirs.isEmpty() && lineage.baseVersion() < clone.oldestSafeVersion, DELTA_CLONE_FILE_MISSING)
                .countedIf(differs, "publish that changes rows or columns")
                .countedIf(differs && diverged, "publish that merges changes of both")
                .then(() -> {
                    source.commit(mayBeRedefined(ours) ? Change.EVERYTHING : Change.ROWS, published(clone, source.contents()));
                    if (differs || (edited && clone.hasUnrecordedCommit())) {
                        clone.lineage = Optional.of(lineage.movedTo(theirs.isEmpty() ? source.version() : lineage.sourceVersion(), clone.version()));
                    }
                    clone.reachedSourceByDetour &= diverged;
                    clone.commit(Change.NOTHING);
                });
    }

    private static boolean mayBeRedefined(Set<Change> changes)
    {
        return changes.contains(Change.DEFINITION) || changes.contains(Change.EVERYTHING);
    }

    private static Contents published(ModelTable clone, Contents source)
    {
        Contents head = clone.contents();
        if (head.equals(clone.base())) {
            return source;
        }
        Contents before = source.withColumns(head.columns());
        assertThat(Multisets.difference(head.lostSince(clone.base()), before.rows())).as("rows that both have changed").isEmpty();
        return head.withRows(Multisets.difference(before.rows(), head.lostSince(clone.base())).stream()).plus(head.gainedSince(clone.base()));
    }
}
