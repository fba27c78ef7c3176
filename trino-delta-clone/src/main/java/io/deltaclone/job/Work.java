package io.deltaclone.job;

import io.deltaclone.job.copy.Tasks;
import io.deltaclone.storage.StoragePath;

import java.util.Optional;
import java.util.Set;

/**
 * The steps of a plan that has begun, in the order in which they run.
 */
public interface Work
{
    /**
     * What must be in place before the commit.
     */
    default Optional<Tasks> tasks()
    {
        return Optional.empty();
    }

    /**
     * Writes what the commit names besides the tasks' files.
     */
    default void prepare() {}

    /**
     * Whether {@link #prepare} makes copies, which a failure leaves for the next try or for upkeep.
     */
    default boolean copiesWhilePreparing()
    {
        return false;
    }

    /**
     * Fails with {@code TRANSACTION_CONFLICT} if another writer has already made the commit impossible.
     */
    default void checkCurrent() {}

    /**
     * Deletes what {@link #prepare} wrote, when no commit is to follow.
     */
    default void discard() {}

    /**
     * Makes the change visible, and passes the gate as the last thing before that.
     *
     * @return the table's version afterwards
     */
    long commit(Gate gate);

    interface Gate
    {
        /**
         * Claims what the commit borrows, and stops the commit by throwing unless the job is still protected.
         */
        void pass(Set<StoragePath> lenders);
    }
}
