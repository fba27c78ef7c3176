package io.deltaclone.storage.log;

import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.trino.filesystem.TrinoInputFile;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Commits by creating the version's file on condition that it is absent, which the store itself decides.
 */
public final class ExclusiveCreateLogStore
        extends FolderLogStore
{
    private final Consumer<StoragePath> checkAllowed;

    /**
     * @param checkAllowed asked for each file that is read, since on local disk any of them may be a link
     */
    public ExclusiveCreateLogStore(FileStore store, StoragePath tableRoot, Consumer<StoragePath> checkAllowed)
    {
        super(store, tableRoot);
        this.checkAllowed = checkAllowed;
    }

    @Override
    public Optional<List<StoredFile>> listIfShort()
            throws IOException
    {
        Optional<List<StoredFile>> listing = store.listChildrenIfFew(folder());
        return listing.isPresent() ? Optional.of(completed(listing.get(), "")) : listing;
    }

    @Override
    public TrinoInputFile open(String name)
    {
        checkAllowed.accept(folder().child(name));
        return super.open(name);
    }

    @Override
    public TrinoInputFile open(StoredFile file)
    {
        checkAllowed.accept(file.path());
        return super.open(file);
    }

    @Override
    public StagedFile stageCommit(long version)
            throws IOException
    {
        StagedFile file = stage(commitName(version));
        return new StagedCommit(file, file::publishIfAbsent);
    }
}
