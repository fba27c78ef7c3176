package io.deltaclone.storage;

import io.trino.filesystem.TrinoInputFile;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * One table's {@code _delta_log} folder. Every read, listing and commit goes through here, so that a store can first finish
 * a commit that another writer left half done. Names are relative to the folder.
 */
public interface LogStore
{
    StoragePath folder();

    /**
     * The folder's direct children from {@code firstName} on, sorted by name; none if the folder is missing.
     */
    List<StoredFile> listFrom(String firstName)
            throws IOException;

    /**
     * As {@link #listFrom} from the first name on, if that takes a single round trip to a remote store.
     */
    default Optional<List<StoredFile>> listIfShort()
            throws IOException
    {
        return Optional.empty();
    }

    /**
     * The files in one of the log's own subfolders.
     */
    List<StoredFile> listSubfolder(String name)
            throws IOException;

    TrinoInputFile open(String name);

    /**
     * Opens a file from a listing, which saves the request for its length.
     */
    TrinoInputFile open(StoredFile file);

    /**
     * Starts the commit file of a version. {@link StagedFile#publishIfAbsent} commits it; it can't be published any other way.
     */
    StagedFile stageCommit(long version)
            throws IOException;

    /**
     * Starts a checkpoint, a checksum or another file that is not a commit. Where the store has no conditional writes,
     * racing writers of such a file may all succeed, so each one's content has to be right.
     */
    StagedFile stage(String name)
            throws IOException;

    /**
     * Skips a file whose folder is reached through a link out of the table.
     */
    void delete(Collection<StoredFile> files)
            throws IOException;
}
