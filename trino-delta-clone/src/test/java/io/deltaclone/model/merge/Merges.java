package io.deltaclone.model.merge;

import com.google.common.collect.Sets;
import io.deltaclone.testing.Statements;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Publishes and refreshes, and what a user does about their refusals.
 */
record Merges(Pair pair)
{
    /**
     * A merge into the source is a publish, and one into the clone a refresh.
     */
    void mergeInto(Side target)
    {
        ThreeWay merge = pair.mergeInto(target);
        if (attempt(target, Optional.empty())) {
            if (pair.oneIn(4)) {
                attempt(target, Optional.empty());
            }
        }
        else if (merge.touchesRepeatedKey() || pair.isPublishUndone() || !merge.conflicts()) {
            pair.countIf(pair.isPublishUndone(), Situation.MERGE_AFTER_REVERTED_PUBLISH);
            pair.countIf(merge.repeatsKeyInChangesOf(pair.clone.state()), Situation.REPEATED_KEY);
            startAfresh();
        }
        else {
            new Reports(pair).checkConflicts();
            resolve(target, merge);
        }
    }

    private void resolve(Side target, ThreeWay merge)
    {
        pair.countIf(true, pair.keyed ? Situation.CONFLICT_OF_KEYS : Situation.CONFLICT_OF_COPIES);
        if (pair.keyed) {
            Side winner = pair.anySide();
            pair.countIf(attempt(target, Optional.of(winner)), winner == pair.clone ? Situation.CLONE_WINS : Situation.SOURCE_WINS);
        }
        else {
            new Edits(pair).insert(pair.clone, List.copyOf(merge.overdrawn()));
            attempt(target, Optional.empty());
        }
    }

    private boolean attempt(Side target, Optional<Side> winner)
    {
        boolean publishes = target == pair.source;
        ThreeWay merge = pair.mergeInto(target);
        String form = publishes == winner.isEmpty()
                ? "CALL system.%s_clone(clone => '%s.dev', merge => true%s)"
                : "ALTER TABLE %2$s.dev EXECUTE %1$s(merge => true%3$s)";
        String sql = form.formatted(
                publishes ? "publish" : "refresh",
                pair.schema,
                winner.map(side -> side == pair.clone ? ", on_conflict => 'clone'" : ", on_conflict => 'source'").orElse(""));
        boolean compacted = pair.sourceCompacted;
        Refusals refusals = pair.refusalsOfMerge("PUBLISH_CONFLICT")
                .mustIf(winner.isEmpty() && merge.conflicts(), "PUBLISH_CONFLICT")
                .mustIf(merge.repeatsKeyInChangesOf(pair.clone.state()), "DUPLICATE_KEY")
                .mayIf(merge.touchesRepeatedKey(), "DUPLICATE_KEY");
        if (!moveBase(sql, refusals, target, merge.result(!winner.equals(Optional.of(target))))) {
            return false;
        }
        pair.countIf(merge.bothChanged(), publishes ? Situation.PUBLISH_OF_BOTH_SIDES_CHANGES : Situation.REFRESH_OF_BOTH_SIDES_CHANGES);
        pair.countIf(merge.bothChanged() && compacted, Situation.MERGE_AFTER_COMPACTION);
        pair.countIf(merge.bothChanged() && merge.base().repeatsAny(merge.keysChangedByBoth()), Situation.MERGE_OF_DUPLICATE_ROWS);
        pair.countIf(Stream.of(merge.incoming(), merge.target()).noneMatch(side -> side.columns().equals(target.state().columns())),
                Situation.MERGE_OF_COLUMNS);
        pair.countIf(merge.isByKey() && !merge.conflictingKeys().containsAll(merge.keysChangedByBoth()),
                Situation.MERGE_OF_THE_SAME_CHANGE_TO_A_KEY);
        return true;
    }

    void publishPlainly()
    {
        boolean diverged = !pair.source.state().equals(pair.base);
        boolean hasChanges = !pair.clone.state().equals(pair.base);
        Refusals refusals = pair.refusalsOfMerge("PUBLISH_CONFLICT")
                .mustIf(diverged && hasChanges, "PUBLISH_CONFLICT")
                .mayIf(diverged, "PUBLISH_CONFLICT");
        State expected = (hasChanges ? pair.clone : pair.source).state();
        boolean compacted = pair.sourceCompacted;
        if (moveBase(Statements.publish(pair.schema + ".dev"), refusals, pair.source, expected)) {
            pair.countIf(hasChanges && compacted, Situation.PLAIN_PUBLISH_AFTER_COMPACTION);
        }
        else {
            pair.countIf(diverged, Situation.PLAIN_PUBLISH_REFUSED);
        }
    }

    void refreshPlainly()
    {
        // Without a merge, a refresh may go by the clone's commits rather than by its net rows
        Refusals refusals = pair.refusalsOfMerge("HAS_CHANGES")
                .mustIf(!pair.clone.state().equals(pair.base), "HAS_CHANGES")
                .mayIf(true, "HAS_CHANGES");
        replaceClone(Statements.refresh(pair.schema + ".dev"), refusals);
    }

    void refreshSchema()
    {
        State clone = pair.clone.state();
        Set<String> gained = Sets.difference(pair.source.state().columns(), pair.base.columns()).immutableCopy();
        String sql = pair.oneIn(2)
                ? "CALL system.refresh_clone(clone => '%s.dev', schema_only => true)".formatted(pair.schema)
                : "ALTER TABLE dev EXECUTE refresh(schema_only => true)";
        int version = pair.clone.version();
        State expected = new State(Sets.union(clone.columns(), gained), clone.rows());
        if (pair.change(sql, pair.refusalsOfMerge("PUBLISH_CONFLICT"), pair.clone, expected)) {
            pair.countIf(!gained.isEmpty() && !clone.columns().equals(pair.base.columns()), Situation.SCHEMA_TAKEN_BESIDE_OWN_COLUMN);
            pair.base = new State(Sets.union(pair.base.columns(), gained), pair.base.rows());
            IntStream.rangeClosed(version + 1, pair.clone.version()).forEach(pair.clone.baseMoves::add);
        }
    }

    private void replaceClone(String sql, Refusals refusals)
    {
        int version = pair.clone.version();
        moveBase(sql, refusals, pair.clone, pair.source.state());
        if (pair.clone.version() > version) {
            pair.clone.lastReplaced = pair.clone.version();
        }
    }

    private void startAfresh()
    {
        State source = pair.source.state();
        source.rows().stream().map(Row::key).distinct()
                .filter(key -> pair.keyed && source.rowsOf(key).size() > 1)
                .forEach(key -> new Edits(pair).delete(pair.source, key));
        replaceClone("CALL system.refresh_clone(clone => '%s.dev', discard_changes => true)".formatted(pair.schema), Refusals.NONE);
    }

    /**
     * Runs a publish or a refresh. What the other side holds is then the last state that the two have in common.
     */
    private boolean moveBase(String sql, Refusals refusals, Side target, State expected)
    {
        int sourceVersion = pair.source.version();
        int cloneVersion = pair.clone.version();
        if (!pair.change(sql, refusals, target, expected)) {
            return false;
        }
        pair.base = pair.other(target).state();
        pair.sourceCompacted = false;
        IntStream.rangeClosed(cloneVersion + 1, pair.clone.version()).forEach(pair.clone.baseMoves::add);
        pair.baseIsLastPublish = pair.source.version() > sourceVersion;
        if (pair.baseIsLastPublish) {
            pair.lastPublish = pair.source.version();
            new Reports(pair).checkFeedSince(sourceVersion);
        }
        return true;
    }
}
