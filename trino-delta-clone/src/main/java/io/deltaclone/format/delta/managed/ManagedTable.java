package io.deltaclone.format.delta.managed;

import java.io.IOException;
import java.time.Instant;
import java.util.List;

/**
 * What a catalog said of a table's commits at one moment, and the way to add one.
 */
public interface ManagedTable
{
    /**
     * A file in {@code _delta_log/_staged_commits}.
     */
    record Commit(long version, String fileName, long size, Instant lastModified) {}

    long latestVersion();

    /**
     * The ratified commits that the catalog does not know to be published, oldest first.
     */
    List<Commit> unpublished();

    /**
     * Asks once for a commit to be ratified. Any failure but an {@link IOException} means that this request did not ratify it.
     *
     * @return false if the catalog turned it down for now, as it does when the version is taken
     * @throws IOException if the request may have taken effect, or still may
     */
    boolean propose(Commit commit, Proposal proposal)
            throws IOException;

    /**
     * Lets the catalog forget the commits up to this version.
     */
    void reportPublished(long version);
}
