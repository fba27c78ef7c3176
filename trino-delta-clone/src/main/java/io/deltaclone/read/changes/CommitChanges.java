package io.deltaclone.read.changes;

import io.deltaclone.log.DeltaLog;
import io.deltaclone.log.FileQuery;
import io.deltaclone.log.action.Action;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.log.action.ChangeFile;
import io.deltaclone.log.action.DeletionVector;
import io.deltaclone.log.action.FileAction;
import io.deltaclone.log.action.Metadata;
import io.deltaclone.log.action.RemoveFile;
import io.deltaclone.read.DataFile;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * Which rows one commit changed. Its change data files tell, if it has any; otherwise its adds and removes do.
 */
final class CommitChanges
{
    private final DeltaLog log;
    private final long version;
    private final Map<StoragePath, DeletionVector> addedVectors = new HashMap<>();
    private final Map<StoragePath, DeletionVector> removedVectors = new HashMap<>();
    // Files that stay in the table while their vector comes, changes or goes
    private final Set<StoragePath> kept = new HashSet<>();
    private Optional<Metadata> metadata = Optional.empty();
    private boolean hasChangeFiles;
    private boolean hasAdds;
    private boolean hasRemoves;

    CommitChanges(DeltaLog log, long version)
    {
        this.log = log;
        this.version = version;
        try (Stream<Action> actions = log.readCommit(version)) {
            actions.forEach(this::survey);
        }
        if (!hasChangeFiles && hasAdds && hasRemoves && !(addedVectors.isEmpty() && removedVectors.isEmpty())) {
            try (Stream<Action> actions = log.readCommit(version)) {
                actions.forEach(this::pair);
            }
        }
    }

    private void survey(Action action)
    {
        switch (action) {
            case Metadata changed -> metadata = Optional.of(changed);
            case ChangeFile _ -> hasChangeFiles = true;
            case FileAction file when file.dataChange() -> {
                hasAdds |= file instanceof AddFile;
                hasRemoves |= file instanceof RemoveFile;
                file.deletionVector().ifPresent(vector -> (file instanceof AddFile ? addedVectors : removedVectors).put(locate(file), vector));
            }
            default -> {}
        }
    }

    private void pair(Action action)
    {
        if (action instanceof FileAction file && file.dataChange() && counterpartVector(file).isPresent()) {
            kept.add(locate(file));
        }
    }

    Optional<Metadata> newMetadata()
    {
        return metadata;
    }

    boolean showsRowsOfNewSchema()
    {
        return hasChangeFiles || hasAdds;
    }

    boolean needsRemovedFiles()
    {
        return hasRemoves && !hasChangeFiles;
    }

    /**
     * The rows that one of the commit's actions stands for, if any.
     */
    Optional<Change> changeOf(Action action)
    {
        if (action instanceof ChangeFile file) {
            return Optional.of(new Change(new DataFile(file.path(), file.partitionValues(), file.size(), 0, Optional.empty(), Optional.empty(), OptionalLong.empty()), Optional.empty(), Optional.empty()));
        }
        if (hasChangeFiles || !(action instanceof FileAction file) || !file.dataChange()) {
            return Optional.empty();
        }
        // Of a file that stays, the rows that changed are those that only the other side's vector marks
        Optional<DeletionVector> only = counterpartVector(file);
        if (only.isEmpty() && kept.contains(locate(file))) {
            return Optional.empty();
        }
        return Optional.of(switch (file) {
            case AddFile add -> new Change(DataFile.of(add), Optional.of("insert"), only);
            case RemoveFile remove -> new Change(describe(remove), Optional.of("delete"), only);
        });
    }

    private Optional<DeletionVector> counterpartVector(FileAction file)
    {
        return Optional.ofNullable((file instanceof AddFile ? removedVectors : addedVectors).get(locate(file)));
    }

    private DataFile describe(RemoveFile remove)
    {
        if (remove.partitionValues().isPresent() && remove.size().isPresent()) {
            return new DataFile(remove.path(), remove.partitionValues().get(), remove.size().getAsLong(), 0, remove.deletionVector(), remove.rowIds(), OptionalLong.empty());
        }
        // Old writers leave these to the file's add
        StoragePath path = locate(remove);
        try (Stream<AddFile> files = log.atVersion(version - 1).files(FileQuery.WITHOUT_STATS)) {
            return files.filter(add -> locate(add).equals(path))
                    .findFirst()
                    .map(DataFile::of)
                    .orElseThrow(() -> new TrinoException(DELTA_CLONE_BAD_LOG, "Version %s of the table at %s removes %s, which the table did not hold. Read the changes since that version".formatted(version, log.root(), path)));
        }
    }

    private StoragePath locate(FileAction file)
    {
        return log.root().resolveUri(file.path());
    }

    record Change(DataFile file, Optional<String> type, Optional<DeletionVector> only) {}
}
