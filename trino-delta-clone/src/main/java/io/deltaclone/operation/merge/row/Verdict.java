package io.deltaclone.operation.merge.row;

import java.util.concurrent.atomic.AtomicLong;

/**
 * What has been decided about the rows of a scope.
 *
 * @param shown the rows that stop the merge
 * @param conflicts counts keys, or distinct rows where there is no key
 * @param duplicates counts the keys that a side has more than once
 */
record Verdict(Marks added, Marks removed, Marks shown, AtomicLong conflicts, AtomicLong duplicates)
{
    static Verdict empty()
    {
        return new Verdict(new Marks(), new Marks(), new Marks(), new AtomicLong(), new AtomicLong());
    }

    boolean isClean()
    {
        return conflicts.get() == 0 && duplicates.get() == 0;
    }
}
