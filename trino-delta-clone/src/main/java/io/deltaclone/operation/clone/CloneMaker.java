package io.deltaclone.operation.clone;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.job.Work;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.table.lineage.LastingMarks;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;

import java.util.Optional;
import java.util.function.Function;

/**
 * An opened source, with all that a clone of it needs from the clone's own format. The rules that hold for every format are {@link
 * ClonePlanner}'s.
 */
public interface CloneMaker<T extends OpenTable>
        extends AutoCloseable
{
    interface Factory
    {
        SourceFormat format();

        /**
         * Checks the caller's right to read the source.
         */
        CloneMaker<?> open(Call call, SourceReference source, CloneTarget target);

        /**
         * The same for a refresh that keeps the target's own changes.
         */
        default CloneMaker<?> openToMerge(Call call, SourceReference source, CloneTarget target, Winner winner)
        {
            throw target.cannotMerge();
        }
    }

    SourceFormat format();

    Origin origin();

    /**
     * The marks that a clone gets from the source as it was opened.
     */
    default LastingMarks marks()
    {
        return LastingMarks.NONE;
    }

    /**
     * The table that has the target's name. Fails unless it has this format.
     */
    T existing(CloneTarget target);

    /**
     * The table in a folder that has no name, in a format whose commits don't need one.
     */
    Optional<T> committedIn(CloneCatalog catalog, CatalogTable table);

    /**
     * The version that the clone's commit will have.
     */
    long nextVersion(Optional<T> existing);

    /**
     * A phrase for the first change that a refresh would discard; empty if there is none.
     */
    Optional<String> ownChange(T clone, Lineage lineage);

    /**
     * The same for what a table has changed since the source was cloned from it, at that version.
     */
    Optional<String> changeSince(T table, long version);

    /**
     * Whether it is plain without a look at any file list that the work would change nothing. False in doubt.
     */
    default boolean isUpToDate(CloneDecision<T> decision)
    {
        return false;
    }

    /**
     * Refuses what the format can't do. Writes nothing.
     *
     * @return begins the work, once the job is protected
     */
    Function<Operation, Work> plan(CloneDecision<T> decision);

    @Override
    default void close() {}
}
