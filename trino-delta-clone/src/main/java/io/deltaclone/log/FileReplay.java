package io.deltaclone.log;

import io.deltaclone.log.action.Action;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.log.action.FileAction;
import io.deltaclone.log.format.ActionKind;
import io.deltaclone.log.format.ActionQuery;
import io.deltaclone.log.format.ActionReader;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;

/**
 * Reconciles file actions, newest first: an action stands unless a newer commit has one for the same logical file.
 * It keeps a key for each action in the commits, and nothing for the checkpoint's.
 */
final class FileReplay
        implements ActionReader
{
    private final LogFiles files;
    private final StoragePath root;
    private final ActionQuery query;
    private final Deque<StoredFile> changes;
    private final Deque<StoredFile> checkpointParts;
    private final Deque<StoredFile> checkpointFiles = new ArrayDeque<>();
    private final FileKeySet decided = new FileKeySet();

    // A commit may remove a file under one spelling and add it under another, in any order. So removes count only from the next file on.
    private FileKeySet removedHere = new FileKeySet();
    private ActionReader current = ActionReader.of(List.of());
    private boolean inCheckpoint;

    FileReplay(LogFiles files, StoragePath root, LogSegment segment, ActionQuery query)
    {
        this.files = files;
        this.root = root;
        this.query = query;
        this.changes = new ArrayDeque<>(segment.changes().stream().map(LogSegment.Change::file).toList());
        this.checkpointParts = new ArrayDeque<>(segment.checkpointParts());
    }

    @Override
    public @Nullable Action next()
    {
        while (true) {
            Action action = current.next();
            if (action == null && !openNextFile()) {
                return null;
            }
            if (action instanceof FileAction file && stands(file) && query.kinds().contains(ActionKind.of(file))) {
                return file;
            }
        }
    }

    private boolean stands(FileAction action)
    {
        if (inCheckpoint) {
            return decided.isEmpty() || !decided.contains(FileKey.ofLogicalFile(root, action));
        }
        FileKey key = FileKey.ofLogicalFile(root, action);
        return action instanceof AddFile ? decided.add(key) : !decided.contains(key) && removedHere.add(key);
    }

    private boolean openNextFile()
    {
        close();
        decided.addAll(removedHere);
        removedHere = new FileKeySet();
        if (!changes.isEmpty()) {
            current = files.read(changes.remove(), query.withKinds(EnumSet.of(ActionKind.ADD, ActionKind.REMOVE)));
            return true;
        }
        inCheckpoint = true;
        if (checkpointFiles.isEmpty() && !checkpointParts.isEmpty()) {
            StoredFile part = checkpointParts.remove();
            checkpointFiles.add(part);
            checkpointFiles.addAll(files.sidecarsOf(part));
        }
        if (checkpointFiles.isEmpty()) {
            return false;
        }
        current = files.read(checkpointFiles.remove(), query);
        return true;
    }

    @Override
    public void close()
    {
        current.close();
        current = ActionReader.of(List.of());
    }
}
