package io.deltaclone.protect;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.RealPaths;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;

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
        RealPaths realPaths = new RealPaths(table.storage());
        actions.forEach(action -> {
            for (StoragePath file : action.storedFiles(table.root())) {
                realPaths.behind(file).stream().filter(realFolder::contains).forEach(real -> keys.add(FileKey.of(real)));
            }
        });
    }

    /**
     * @param listed a path from a listing of the folder
     */
    public boolean contains(StoragePath listed)
    {
        return folder.relativize(CopyNames.subjectOf(listed))
                .filter(relative -> keys.contains(FileKey.of(realFolder.child(relative))))
                .isPresent();
    }

    public boolean isEmpty()
    {
        return keys.isEmpty();
    }
}
