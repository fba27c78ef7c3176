package io.deltaclone.model.merge;

import io.deltaclone.model.merge.Side.Commit;

import java.util.List;

/**
 * Undoes a commit of either side: a write, a compaction, a publish, a refresh or another revert.
 */
record Reverts(Pair pair)
{
    private static final int RECENT = 5;

    void any(Side side)
    {
        List<Commit> recent = side.commits.subList(Math.max(1, side.commits.size() - RECENT), side.commits.size()).stream()
                .filter(commit -> commit.query().isPresent() && !side.revertedBy.containsKey(commit.version()))
                .filter(commit -> commit.state().columns().equals(side.before(commit).columns()))
                .filter(commit -> !commit.state().equals(side.before(commit)) || pair.oneIn(4))
                .filter(commit -> !side.baseMoves.contains(commit.version()) || pair.oneIn(3))
                .toList();
        pair.anyOf(recent).ifPresent(commit -> revert(side, commit));
    }

    private void revert(Side side, Commit commit)
    {
        ThreeWay merge = new ThreeWay(commit.state(), side.before(commit), side.state(), pair.keyed);
        boolean byQuery = !merge.base().equals(merge.incoming()) && pair.oneIn(2);
        boolean movedBase = side.baseMoves.contains(commit.version());
        int version = side.version();
        Refusals refusals = pair.unlessVacuumed()
                .mustIf(merge.conflicts(), "REVERT_CONFLICT")
                .mustIf(movedBase && !merge.base().equals(merge.incoming()), "REVERT_CONFLICT")
                .mayIf(movedBase || commit.version() < side.lastReplaced, "REVERT_CONFLICT")
                .mustIf(merge.repeatsKeyInChangesOf(merge.incoming()), "DUPLICATE_KEY")
                .mayIf(merge.touchesRepeatedKey(), "DUPLICATE_KEY");
        if (!pair.change(call(side, commit, byQuery), refusals, side, merge.result(true))) {
            pair.countIf(merge.conflicts(), Situation.REVERT_REFUSED);
            return;
        }
        pair.countIf(merge.bothChanged(), Situation.REVERT_UNDER_LATER_CHANGES);
        pair.countIf(byQuery, Situation.REVERT_BY_QUERY);
        if (side == pair.source) {
            new Reports(pair).checkFeedSince(version);
        }
        if (side.version() > version) {
            side.revertedBy.put(commit.version(), side.version());
            if (pair.oneIn(2)) {
                pair.change(call(side, commit, pair.oneIn(2)), Refusals.NONE, side, side.state());
                pair.countIf(true, Situation.REVERT_REPEATED);
            }
        }
    }

    private String call(Side side, Commit commit, boolean byQuery)
    {
        String what = byQuery ? "query_id => '%s'".formatted(commit.query().orElseThrow()) : "version => " + commit.version();
        return "CALL system.revert(target => '%s.%s', %s)".formatted(pair.schema, side, what);
    }
}
