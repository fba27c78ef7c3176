package io.deltaclone.protect;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A set of the files in one folder, at a compact key each, by whatever path they are reached. Not thread-safe.
 */
public final class FolderFiles
{
    private final StoragePath folder;
    private final StoragePath realFolder;
    private final FileKeySet keys = new FileKeySet();

    private FolderFiles(StoragePath folder, StoragePath realFolder)
    {
        this.folder = folder;
        this.realFolder = realFolder;
    }

    public static FolderFiles in(Storage storage, StoragePath folder)
    {
        return new FolderFiles(folder, new RealPaths(storage).of(folder));
    }

    /**
     * Adds the data files and vector files of another table's actions, or this one's, as far as they lie in the folder.
     */
    public void addAll(Snapshot table, Stream<? extends FileAction> actions)
    {
        addAll(table, actions, _ -> {});
    }

    void addAll(Snapshot table, Stream<? extends FileAction> actions, Consumer<FileKey> witness)
    {
        addAll(table.storage(), actions.flatMap(action -> action.storedFiles(table.root()).stream()), witness);
    }

    public void addAll(Storage storage, Stream<StoragePath> files)
    {
        addAll(storage, files, _ -> {});
    }

    void addAll(Storage storage, Stream<StoragePath> files, Consumer<FileKey> witness)
    {
        RealPaths realPaths = new RealPaths(storage);
        files.forEach(file -> realPaths.behind(file).stream().filter(realFolder::contains).map(FileKey::of).forEach(key -> {
            keys.add(key);
            witness.accept(key);
        }));
    }

    /**
     * @param listed a path from a listing of the folder
     */
    public boolean contains(StoragePath listed)
    {
        return keyOf(listed).filter(keys::contains).isPresent();
    }

    boolean contains(FileKey file)
    {
        return keys.contains(file);
    }

    Optional<FileKey> keyOf(StoragePath listed)
    {
        return folder.relativize(CopyNames.subjectOf(listed)).map(relative -> FileKey.of(realFolder.child(relative)));
    }

    boolean isEmpty()
    {
        return keys.isEmpty();
    }
}
