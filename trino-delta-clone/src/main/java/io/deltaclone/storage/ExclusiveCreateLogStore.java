package io.deltaclone.storage;

import java.io.IOException;

/**
 * Commits by creating the version's file on condition that it is absent, which the store itself decides.
 */
final class ExclusiveCreateLogStore
        extends FolderLogStore
{
    ExclusiveCreateLogStore(FileStore store, StoragePath tableRoot)
    {
        super(store, tableRoot);
    }

    @Override
    public StagedFile stageCommit(long version)
            throws IOException
    {
        StagedFile file = stage(commitName(version));
        return new StagedCommit(file, file::publishIfAbsent);
    }
}
