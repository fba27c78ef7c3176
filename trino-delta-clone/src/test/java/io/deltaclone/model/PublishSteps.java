package io.deltaclone.model;

import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import io.deltaclone.model.Contents.Column;
import io.deltaclone.model.ModelTable.Change;
import io.deltaclone.model.ModelTable.Lineage;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
        Predicate<ModelTable> hasChanges = clone -> family.reachesSource(clone) && clone.source().isDelta()
                && clone.wasEditedSince(clone.lineage.orElseThrow().baseVersion());
        Predicate<ModelTable> suits = clone -> family.isOpenBranch(clone) && merge != clone.source().contents().equals(clone.base());
        return family.any(hasChanges.and(suits))
                .or(() -> family.mostly(hasChanges.and(_ -> merge || family.oneIn(2))))
                .map(clone -> publish(clone, merge));
    }

    Optional<Step> mergeInserts()
    {
        RowSteps rows = new RowSteps(family);
        return family.any(family::isOpenBranch).flatMap(clone -> rows.insert(clone).map(insert -> insert
                .followedBy(Move.INSERT, () -> rows.insert(clone.source()))
                .followedBy(Move.PUBLISH_MERGE, () -> Optional.of(publish(clone, true)))));
    }

    /**
     * Publishes new rows, takes them out of the source by a restore, and then tries to go on as if the source had them.
     */
    Optional<Step> undo()
    {
        CloneSteps clones = new CloneSteps(family);
        return family.any(family::isOpenBranch).flatMap(clone -> new RowSteps(family).insert(clone).map(insert -> {
            ModelTable source = clone.source();
            int before = source.version();
            boolean byRestore = source.name.catalog().equals(clone.name.catalog()) && family.oneIn(3);
            return insert.followedBy(byRestore ? Move.RESTORE_BACKUP : Move.PUBLISH_MERGE, () ->
                    Optional.of((byRestore ? clones.replace(source, clone, clone.version()) : publish(clone, true))
                            .followedBy(Move.RESTORE_VERSION, () -> Optional.of(clones.replace(source, source, before)))
                            .followedBy(Move.PUBLISH, () -> Optional.of(publish(clone, family.oneIn(2))))
                            .followedBy(Move.REFRESH, () -> Optional.of(clones.refresh(clone, family.oneIn(3))))));
        }));
    }

    private Step publish(ModelTable clone, boolean merge)
    {
        String caller = clone.lineage.map(Lineage::sourceName).orElse(clone.name).catalog();
        Step step = new Step("CALL %s.system.publish_clone('%s', %s)", caller, clone.name, merge);
        if (clone.lineage.isEmpty()) {
            return step.refusedIf(true, DELTA_CLONE_NOT_A_CLONE);
        }
        if (!clone.source().isDelta()) {
            return step.refusedIf(true, DELTA_CLONE_UNSUPPORTED_FEATURE);
        }
        if (!family.reachesSource(clone)) {
            return step.refusedIf(true, DELTA_CLONE_SOURCE_CHANGED);
        }
        Certainty undone = clone.publication.map(Publication::isUndone).orElse(Certainty.NO);
        return expect(step, clone, clone.lineage.get(), merge)
                .refusedIf(undone, DELTA_CLONE_PUBLISH_CONFLICT)
                .refusalCountedIf(undone == Certainty.YES, Case.PUBLISH_AFTER_UNDONE_PUBLISH);
    }

    private Step expect(Step step, ModelTable clone, Lineage lineage, boolean merge)
    {
        ModelTable source = lineage.source();
        Set<Change> ours = clone.changesSince(lineage.baseVersion());
        Set<Change> theirs = source.changesSince(lineage.sourceVersion());
        boolean edited = clone.wasEditedSince(lineage.baseVersion());
        boolean differs = !clone.contents().equals(clone.base());
        boolean diverged = !source.contents().equals(clone.base());
        boolean mayLackBase = edited && lineage.baseVersion() < clone.oldestSafeVersion;
        return step.refusedIf(differs && diverged && (!merge || clone.reachedSourceByDetour), DELTA_CLONE_PUBLISH_CONFLICT)
                .mayBeRefusedIf(edited && !theirs.isEmpty(), DELTA_CLONE_PUBLISH_CONFLICT)
                // Vectors that the source does not allow, or row tracking
                .mayBeRefusedIf(edited && (mayBeRedefined(ours) || mayBeRedefined(theirs)), DELTA_CLONE_UNSUPPORTED_FEATURE)
                // A change feed must show the rows that the clone has lost, even if the source is as it was
                .mayBeRefusedIf(mayLackBase && (!theirs.isEmpty() || hasChangeFeed(clone)), DELTA_CLONE_FILE_MISSING)
                .countedIf(differs, Case.PUBLISH_WITH_CHANGES)
                .countedIf(differs && diverged, Case.PUBLISH_THAT_MERGES)
                .then(() -> {
                    if (source.hasUnrecordedCommit()) {
                        source.lenders = CloneSteps.without(Sets.union(source.lenders, clone.lenders), source);
                    }
                    source.commit(mayBeRedefined(ours) ? Change.EVERYTHING : Change.ROWS, published(clone, source.contents()));
                    if (differs || (edited && clone.hasUnrecordedCommit())) {
                        clone.publication = Optional.of(new Publication(source, source.version(), clone.base(), clone.contents()));
                        clone.lineage = Optional.of(lineage.movedTo(theirs.isEmpty() ? source.version() : lineage.sourceVersion(), clone.version()));
                    }
                    clone.reachedSourceByDetour &= diverged;
                    clone.commit(Change.NOTHING);
                });
    }

    private boolean hasChangeFeed(ModelTable table)
    {
        String sql = "SELECT 1 FROM %s.\"%s$properties\" WHERE key = 'delta.enableChangeDataFeed' AND value = 'true'";
        return family.catalogs.execute(sql.formatted(table.name.place(), table.name.table())).getRowCount() > 0;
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
        Contents base = clone.base();
        List<Column> columns = mergedColumns(base, head, source);
        Multiset<List<Object>> both = Multisets.sum(source.withColumns(columns).rows(), head.withColumns(columns).rows());
        Multiset<List<Object>> before = base.withColumns(columns).rows();
        assertThat(Multisets.difference(before, both)).as("rows that both have changed").isEmpty();
        return new Contents(merged(base.mapping(), head.mapping(), source.mapping()), columns, Multisets.difference(both, before));
    }

    private static List<Column> mergedColumns(Contents base, Contents head, Contents source)
    {
        if (source.columns().equals(base.columns())) {
            return head.columns();
        }
        Map<String, Column> old = Maps.uniqueIndex(base.columns(), Column::identity);
        Map<String, Column> ours = Maps.uniqueIndex(head.columns(), Column::identity);
        Map<String, Column> theirs = Maps.uniqueIndex(source.columns(), Column::identity);
        List<Column> columns = new ArrayList<>();
        for (String id : Sets.union(theirs.keySet(), ours.keySet())) {
            if (old.containsKey(id) && ours.containsKey(id) && theirs.containsKey(id)) {
                columns.add(new Column(
                        id,
                        merged(old.get(id).name(), ours.get(id).name(), theirs.get(id).name()),
                        merged(old.get(id).type(), ours.get(id).type(), theirs.get(id).type())));
            }
            else {
                Optional.ofNullable(merged(old.get(id), ours.get(id), theirs.get(id))).ifPresent(columns::add);
            }
        }
        return columns;
    }

    private static <T> T merged(T base, T ours, T theirs)
    {
        if (Objects.equals(ours, base)) {
            return theirs;
        }
        assertThat(theirs).as("what the source has where the clone made %s of %s", ours, base).isIn(base, ours);
        return ours;
    }
}
