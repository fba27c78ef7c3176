package io.deltaclone.storage;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import io.trino.filesystem.TrinoInputFile;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

/**
 * All of a log store but the commit: plain files in a folder.
 */
public abstract class FolderLogStore
        implements LogStore
{
    private final FileStore store;
    private final StoragePath folder;

    protected FolderLogStore(FileStore store, StoragePath tableRoot)
    {
        this.store = requireNonNull(store, "store is null");
        this.folder = tableRoot.child("_delta_log");
    }

    protected static String commitName(long version)
    {
        return Strings.padStart(Long.toString(version), 20, '0') + ".json";
    }

    @Override
    public StoragePath folder()
    {
        return folder;
    }

    @Override
    public List<StoredFile> listFrom(String firstName)
            throws IOException
    {
        return sorted(store.listChildren(folder, firstName));
    }

    @Override
    public List<StoredFile> listSubfolder(String name)
            throws IOException
    {
        return sorted(store.listChildren(folder.child(name), ""));
    }

    @Override
    public TrinoInputFile open(String name)
    {
        return store.inputFile(folder.child(name), OptionalLong.empty());
    }

    @Override
    public TrinoInputFile open(StoredFile file)
    {
        return store.inputFile(file.path(), OptionalLong.of(file.size()));
    }

    @Override
    public StagedFile stage(String name)
            throws IOException
    {
        return store.stage(folder.child(name), newSimpleAggregatedMemoryContext());
    }

    @Override
    public void delete(Collection<StoredFile> files)
            throws IOException
    {
        store.delete(files.stream().map(StoredFile::path).toList());
    }

    private static List<StoredFile> sorted(List<StoredFile> siblings)
    {
        return ImmutableList.sortedCopyOf(comparing(file -> file.path().path()), siblings);
    }
}
