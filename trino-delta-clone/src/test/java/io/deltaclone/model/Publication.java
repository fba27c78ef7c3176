package io.deltaclone.model;

import com.google.common.collect.Multiset;
import io.deltaclone.model.ModelTable.Change;

import java.util.List;
import java.util.stream.IntStream;

/**
 * The last time that a clone's changes reached its source, by a publish or by a restore of the source from the clone.
 *
 * @param version the source's first to hold them
 * @param base the clone before those changes
 * @param head the clone with them
 */
record Publication(ModelTable source, int version, Contents base, Contents head)
{
    /**
     * Whether a restore or a replace has taken the changes out of the source again. The connector may suspect any of those.
     */
    Certainty isUndone()
    {
        boolean takenOut = IntStream.rangeClosed(version + 1, source.version())
                .anyMatch(later -> source.at(later).buildsOn() < version && isHeldBy(later - 1) && !isHeldBy(later));
        return Certainty.between(takenOut && !isHeldBy(source.version()), source.changesSince(version).contains(Change.EVERYTHING));
    }

    private boolean isHeldBy(int later)
    {
        Multiset<List<Object>> then = source.at(version).contents().withColumns(head.columns()).rows();
        Multiset<List<Object>> now = source.at(later).contents().withColumns(head.columns()).rows();
        return head.gainedSince(base).stream().allMatch(row -> now.count(row) >= then.count(row))
                && head.lostSince(base).stream().allMatch(row -> now.count(row) <= then.count(row));
    }
}
