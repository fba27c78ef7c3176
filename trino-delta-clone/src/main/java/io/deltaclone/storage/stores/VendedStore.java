package io.deltaclone.storage.stores;

import io.deltaclone.storage.FileStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.stores.CredentialVendor.Use;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;

import static io.deltaclone.storage.stores.CredentialVendor.Use.READ_FILE;
import static io.deltaclone.storage.stores.CredentialVendor.Use.READ_FOLDER;
import static io.deltaclone.storage.stores.CredentialVendor.Use.WRITE_FILE;
import static io.deltaclone.storage.stores.CredentialVendor.Use.WRITE_FOLDER;
import static java.util.stream.Collectors.groupingBy;

/**
 * An object store on which each folder has its own credentials, and reading has others than writing.
 *
 * @param own the store with the catalog's own credentials
 * @param stores gives the store with the credentials for a path
 */
record VendedStore(FileStore own, BiFunction<StoragePath, Use, FileStore> stores)
        implements FileStore
{
    /**
     * The store that really serves the path, for what only some kinds of store can do.
     */
    static FileStore behind(FileStore store, StoragePath path, Use use)
    {
        return store instanceof VendedStore vended ? vended.stores.apply(path, use) : store;
    }

    /**
     * For the files of one table, whose folder then need not be worked out from each.
     */
    static FileStore within(FileStore store, StoragePath table)
    {
        return store instanceof VendedStore vended
                ? new VendedStore(vended.own, (_, use) -> vended.stores.apply(table, use.writes() ? WRITE_FOLDER : READ_FOLDER))
                : store;
    }

    @Override
    public StoragePath locate(StoragePath path)
    {
        return own.locate(path);
    }

    @Override
    public TrinoInputFile inputFile(StoragePath path, OptionalLong length)
    {
        return stores.apply(path, READ_FILE).inputFile(path, length);
    }

    @Override
    public Optional<StoredFile> find(StoragePath path)
            throws IOException
    {
        return stores.apply(path, READ_FILE).find(path);
    }

    @Override
    public Stream<StoredFile> list(StoragePath folder)
            throws IOException
    {
        return stores.apply(folder, READ_FOLDER).list(folder);
    }

    @Override
    public List<StoredFile> listChildren(StoragePath folder, String firstName)
            throws IOException
    {
        return stores.apply(folder, READ_FOLDER).listChildren(folder, firstName);
    }

    @Override
    public Optional<List<StoredFile>> listChildrenIfFew(StoragePath folder)
            throws IOException
    {
        return stores.apply(folder, READ_FOLDER).listChildrenIfFew(folder);
    }

    @Override
    public StagedFile stage(StoragePath path, AggregatedMemoryContext memory)
            throws IOException
    {
        return stores.apply(path, WRITE_FILE).stage(path, memory);
    }

    @Override
    public void copy(TrinoInputFile source, long size, StoragePath target)
            throws IOException
    {
        stores.apply(target, WRITE_FILE).copy(source, size, target);
    }

    @Override
    public void delete(Collection<StoragePath> files)
            throws IOException
    {
        Map<FileStore, List<StoragePath>> byStore = files.stream().collect(groupingBy(file -> stores.apply(file, WRITE_FILE)));
        for (Map.Entry<FileStore, List<StoragePath>> entry : byStore.entrySet()) {
            entry.getKey().delete(entry.getValue());
        }
    }

    @Override
    public void deleteFolder(StoragePath folder)
            throws IOException
    {
        stores.apply(folder, WRITE_FOLDER).deleteFolder(folder);
    }
}
