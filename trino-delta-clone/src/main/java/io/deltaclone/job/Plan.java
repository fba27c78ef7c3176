package io.deltaclone.job;

import io.deltaclone.job.progress.Operation;
import io.deltaclone.protect.entry.CloneRecord;
import io.deltaclone.protect.entry.Loan;

import java.util.Optional;
import java.util.Set;

/**
 * What one statement does to one table. {@link Job} carries it out, and is alone in knowing how to do that safely.
 */
public interface Plan
{
    Intent intent();

    /**
     * Called once no cleanup can take what the intent names. Whatever was read before then must be checked again here.
     */
    Work begin(Operation operation);

    /**
     * Whether the table's folder was made up for this plan, so that the registry knows nothing of it.
     */
    default boolean hasNewFolder()
    {
        return false;
    }

    /**
     * Whether the table may have been dropped, because the plan is what gives it a name again.
     */
    default boolean revives()
    {
        return false;
    }

    /**
     * What the registry is to record of the table before the commit; empty for a table that is no clone.
     *
     * @param known what it has recorded so far
     * @param loans the folders that the commit borrows from
     */
    default Optional<CloneRecord> record(Optional<CloneRecord> known, Set<Loan> loans)
    {
        return Optional.empty();
    }

    /**
     * For a new table whose name a view still has: what drops the view, at the last moment. It may be run twice.
     */
    default Optional<Runnable> displacement()
    {
        return Optional.empty();
    }

    /**
     * Called once the job has ended with its commit.
     */
    default void committed(long version) {}

    /**
     * Called once the job has ended, if it is known not to have committed.
     */
    default void failed() {}
}
