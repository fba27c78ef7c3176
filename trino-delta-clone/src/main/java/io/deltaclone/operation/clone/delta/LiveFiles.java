package io.deltaclone.operation.clone.delta;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;

import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Follows a table's files through a run of commits, to tell whether a commit's own actions say how its totals change. They don't where
 * it adds a file that is live, or removes one that is not. In doubt the answer is no. Not thread-safe.
 */
final class LiveFiles
{
    private final StoragePath root;
    private final FileKeySet dataFiles = new FileKeySet();
    private final FileKeySet added = new FileKeySet();
    private final FileKeySet removed = new FileKeySet();
    // Data files whose state these sets no longer tell, since nothing can be taken out of them
    private final FileKeySet doubtful = new FileKeySet();
    private boolean addsUp;

    LiveFiles(StoragePath root)
    {
        this.root = root;
    }

    /**
     * @param actions the commit's, or the adds of the version that the run starts from
     * @return whether the totals follow from them
     */
    boolean apply(Supplier<? extends Stream<? extends Action>> actions)
    {
        addsUp = true;
        FileKeySet removedHere = new FileKeySet();
        HistoryFiles.forEach(actions, RemoveFile.class, remove -> {
            FileKey logical = FileKey.ofLogicalFile(root, remove);
            check(remove, added.contains(logical) && removed.add(logical));
            removedHere.add(FileKey.ofDataFile(root, remove));
        });
        HistoryFiles.forEach(actions, AddFile.class, add -> {
            FileKey data = FileKey.ofDataFile(root, add);
            boolean isNew = added.add(FileKey.ofLogicalFile(root, add));
            check(add, (dataFiles.add(data) || removedHere.contains(data)) && isNew);
        });
        return addsUp;
    }

    private void check(FileAction action, boolean isPlain)
    {
        FileKey data = FileKey.ofDataFile(root, action);
        if (!isPlain) {
            doubtful.add(data);
        }
        addsUp &= !doubtful.contains(data);
    }
}
