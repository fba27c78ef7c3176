package io.deltaclone.operation.publish;

import io.deltaclone.job.Plan;
import io.deltaclone.operation.merge.MergePlan;

/**
 * What publishing a clone comes to. Nothing has been written.
 */
public sealed interface Publication
{
    /**
     * The source has all of the clone's changes.
     *
     * @param bookkeeping lets the clone know that
     */
    record Needless(String reason, Runnable bookkeeping)
            implements Publication {}

    record Commit(MergePlan merge, Plan plan)
            implements Publication {}
}
