package io.deltaclone.format.delta;

import io.deltaclone.format.delta.json.ActionReader;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import org.jspecify.annotations.Nullable;

/**
 * Reads a compaction of commits, and refuses one whose writer did not reconcile them.
 */
final class CompactionReader
        implements ActionReader
{
    private final ActionReader lines;
    private final StoragePath root;
    private final StoredFile file;
    private final SingleAdds adds;
    private final FileKeySet added = new FileKeySet();
    private final FileKeySet removed = new FileKeySet();

    CompactionReader(ActionReader lines, StoragePath root, StoredFile file)
    {
        this.lines = lines;
        this.root = root;
        this.file = file;
        this.adds = new SingleAdds(root);
    }

    @Override
    public @Nullable Action next()
    {
        Action action = lines.next();
        while (action instanceof FileAction change && !isNew(change)) {
            action = lines.next();
        }
        return action;
    }

    private boolean isNew(FileAction action)
    {
        FileKey logical = FileKey.ofLogicalFile(root, action);
        if ((action instanceof AddFile ? removed : added).contains(logical)) {
            throw SingleAdds.ambiguous(file, action, "both adds and removes %s");
        }
        if (action instanceof AddFile add) {
            added.add(logical);
            return adds.isFirst(add, FileKey.ofDataFile(root, add), file);
        }
        return removed.add(logical);
    }

    @Override
    public void close()
    {
        adds.close();
        lines.close();
    }
}
