package io.deltaclone.format.delta;

import io.deltaclone.format.delta.json.ActionKind;
import io.deltaclone.format.delta.json.ActionQuery;
import io.deltaclone.format.delta.json.ActionReader;
import io.deltaclone.format.delta.json.LiveTotals;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.Sidecar;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * Reconciles file actions, newest first: an action stands unless a newer commit has one for the same logical file.
 * An add also hides every older add of its data file, even with another vector, so that no data file is live twice.
 * It keeps a key for each action in the commits, and for a checkpoint's adds until they are known to be distinct.
 * A replay that has seen every live file ends by comparing them with the version's checksum file.
 */
final class FileReplay
        implements ActionReader
{
    private final LogFiles files;
    private final StoragePath root;
    private final ActionQuery query;
    private final Deque<StoredFile> changes;
    private final Deque<StoredFile> checkpointParts;
    private final Deque<StoredFile> sidecars = new ArrayDeque<>();
    private final FileKeySet added = new FileKeySet();
    // Logical files that a newer commit removes; if tombstones are wanted, also those that it adds
    private final FileKeySet decided = new FileKeySet();

    // A commit may remove a file under one spelling and add it under another, in any order. So removes count only from the next file on.
    private FileKeySet removedHere = new FileKeySet();
    private ActionReader current = ActionReader.of(List.of());
    // Null while commits are read
    private @Nullable StoredFile checkpointFile;
    // Null if the checkpoint is known to add no data file twice
    private final @Nullable SingleAdds checkpointAdds;
    private final LogSegment segment;
    private final LiveTotals.Counter live = new LiveTotals.Counter();
    private boolean seesAllAdds;

    FileReplay(LogFiles files, StoragePath root, LogSegment segment, ActionQuery query)
    {
        this.files = files;
        this.root = root;
        this.query = query;
        this.segment = segment;
        this.seesAllAdds = query.kinds().contains(ActionKind.ADD);
        this.changes = new ArrayDeque<>(segment.changeFiles());
        this.checkpointParts = new ArrayDeque<>(segment.checkpointParts());
        this.checkpointAdds = checkpointParts.stream().allMatch(files.cache()::hasDistinctAdds) ? null : new SingleAdds(root);
    }

    @Override
    public @Nullable Action next()
    {
        while (true) {
            Action action = current.next();
            if (action == null && !openNextFile()) {
                checkAgainstChecksum();
                if (seesAllAdds && checkpointAdds != null && checkpointAdds.allDistinct()) {
                    segment.checkpointParts().forEach(files.cache()::putDistinctAdds);
                }
                return null;
            }
            if (action instanceof Sidecar sidecar) {
                sidecars.add(files.fileOf(sidecar));
            }
            FileAction file = action instanceof FileAction logged ? standing(logged) : null;
            if (file != null && query.kinds().contains(ActionKind.of(file))) {
                if (file instanceof AddFile add) {
                    live.count(add);
                }
                return file;
            }
        }
    }

    private void checkAgainstChecksum()
    {
        if (seesAllAdds) {
            files.recordedTotals(segment).filter(recorded -> !recorded.agreesWith(live.totals())).ifPresent(recorded -> {
                throw new TrinoException(DELTA_CLONE_BAD_LOG, "The log of version %s has %s, but its checksum file %s says %s. A log file has lost lines or been changed: restore it from a backup, or read an earlier version. If the log is right, delete the checksum file or set delta.clone.verify-checksums=false"
                        .formatted(segment.version(), live.totals(), segment.checksum().orElseThrow().path(), recorded));
            });
        }
    }

    private @Nullable FileAction standing(FileAction action)
    {
        if (checkpointFile != null && checkpointAdds == null && added.isEmpty() && decided.isEmpty()) {
            return action;
        }
        FileKey logical = FileKey.ofLogicalFile(root, action);
        if (!(action instanceof AddFile add)) {
            return !decided.contains(logical) && (checkpointFile != null || removedHere.add(logical)) ? action : null;
        }
        FileKey data = add.deletionVector().isEmpty() ? logical : FileKey.ofDataFile(root, add);
        if (checkpointFile != null && checkpointAdds != null && !checkpointAdds.isFirst(add, data, checkpointFile)) {
            return null;
        }
        boolean inCommit = checkpointFile == null;
        boolean undecided = inCommit && query.kinds().contains(ActionKind.REMOVE) ? decided.add(logical) : !decided.contains(logical);
        boolean hidden = inCommit ? !added.add(data) : added.contains(data);
        if (!undecided) {
            return null;
        }
        // Earlier versions still need the hidden add's vector, so it counts as removed just now
        return hidden ? add.remove(System.currentTimeMillis(), false) : add;
    }

    private boolean openNextFile()
    {
        closeFile();
        decided.addAll(removedHere);
        removedHere = new FileKeySet();
        if (!changes.isEmpty()) {
            current = files.read(changes.remove(), query.withKinds(EnumSet.of(ActionKind.ADD, ActionKind.REMOVE)));
            return true;
        }
        if (!sidecars.isEmpty()) {
            openCheckpointFile(sidecars.remove(), query);
            return true;
        }
        if (checkpointParts.isEmpty()) {
            return false;
        }
        StoredFile part = checkpointParts.remove();
        // A small part is read whole, so one fetch also gives its sidecars. In a large one the query may skip the rows that name them
        if (files.cache().isSmall(part)) {
            openCheckpointFile(part, query.withSidecars());
        }
        else {
            sidecars.addAll(files.sidecarsOf(part));
            openCheckpointFile(part, query);
        }
        return true;
    }

    private void openCheckpointFile(StoredFile file, ActionQuery wanted)
    {
        checkpointFile = file;
        seesAllAdds &= !files.maySkipAdds(file, wanted);
        current = files.read(file, wanted);
    }

    @Override
    public void close()
    {
        if (checkpointAdds != null) {
            checkpointAdds.close();
        }
        closeFile();
    }

    private void closeFile()
    {
        current.close();
        current = ActionReader.of(List.of());
    }
}
