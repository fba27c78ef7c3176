package io.deltaclone.scan.changes;

import com.google.common.base.Suppliers;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.action.CommitInfo;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.Metadata;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.file.FileQuery;
import io.trino.spi.TrinoException;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;

/**
 * Which rows one commit changed. Its change data files tell, if it has any; otherwise its adds and removes do.
 */
final class CommitChanges
{
    private static final List<String> MERGED_ROW_METRICS = List.of("numTargetRowsInserted", "numTargetRowsUpdated", "numTargetRowsDeleted");

    private final DeltaLog log;
    private final long version;
    private final Map<StoragePath, DeletionVector> addedVectors = new HashMap<>();
    private final Map<StoragePath, DeletionVector> removedVectors = new HashMap<>();
    // Files that stay in the table while their vector comes, changes or goes
    private final Set<StoragePath> kept = new HashSet<>();
    // Old writers leave a removed file's size and partition values to its add
    private final Set<StoragePath> undescribed = new HashSet<>();
    private final Supplier<Map<StoragePath, DataFile>> earlierAdds = Suppliers.memoize(this::findEarlierAdds);
    private Optional<Metadata> metadata = Optional.empty();
    private boolean onlyCopiesRows;
    private boolean hasVectors;
    private boolean hasChangeFiles;
    private boolean hasAdds;
    private boolean hasRemoves;

    CommitChanges(DeltaLog log, long version)
    {
        this.log = log;
        this.version = version;
        forEachAction(this::survey);
        // Vectors are held only where they must be paired: the first commit of a clone may list millions
        if (hasVectors && hasAdds && needsRemovedFiles()) {
            forEachAction(this::noteVector);
            forEachAction(this::pair);
        }
    }

    private void forEachAction(Consumer<Action> step)
    {
        try (Stream<Action> actions = log.readCommit(version)) {
            actions.forEach(step);
        }
    }

    private void survey(Action action)
    {
        switch (action) {
            case Metadata changed -> metadata = Optional.of(changed);
            case CommitInfo info -> onlyCopiesRows = isMergeWithoutEffect(info);
            case ChangeFile _ -> hasChangeFiles = true;
            case FileAction file when file.dataChange() -> {
                hasAdds |= file instanceof AddFile;
                hasRemoves |= file instanceof RemoveFile;
                hasVectors |= file.deletionVector().isPresent();
                if (file instanceof RemoveFile remove && (remove.partitionValues().isEmpty() || remove.size().isEmpty())) {
                    undescribed.add(locate(remove));
                }
            }
            default -> {}
        }
    }

    // Spark may rewrite files for such a merge, and then has no rows to put in a change data file
    private static boolean isMergeWithoutEffect(CommitInfo info)
    {
        return info.text("operation").equals(Optional.of("MERGE")) && MERGED_ROW_METRICS.stream().allMatch(metric -> "0".equals(info.map("operationMetrics").get(metric)));
    }

    private void noteVector(Action action)
    {
        if (action instanceof FileAction file && file.dataChange()) {
            file.deletionVector().ifPresent(vector -> (file instanceof AddFile ? addedVectors : removedVectors).put(locate(file), vector));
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
        return hasChangeFiles || (hasAdds && !onlyCopiesRows);
    }

    boolean needsRemovedFiles()
    {
        return hasRemoves && !hasChangeFiles && !onlyCopiesRows;
    }

    /**
     * The rows that one of the commit's actions stands for, if any.
     */
    Optional<Change> changeOf(Action action)
    {
        if (action instanceof ChangeFile file) {
            return Optional.of(new Change(new DataFile(file.path(), file.partitionValues(), file.size(), 0, false, Optional.empty(), Optional.empty(), OptionalLong.empty()), Optional.empty(), Optional.empty()));
        }
        if (hasChangeFiles || onlyCopiesRows || !(action instanceof FileAction file) || !file.dataChange()) {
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
            return new DataFile(remove.path(), remove.partitionValues().get(), remove.size().getAsLong(), 0, false, remove.deletionVector(), remove.rowIds(), OptionalLong.empty());
        }
        StoragePath path = locate(remove);
        return Optional.ofNullable(earlierAdds.get().get(path))
                .orElseThrow(() -> new TrinoException(DELTA_CLONE_BAD_LOG, "Version %s of the table at %s removes %s, which the table did not hold. Read the changes since that version".formatted(version, log.root(), path)));
    }

    private Map<StoragePath, DataFile> findEarlierAdds()
    {
        try (Stream<AddFile> files = log.atVersion(version - 1).files(FileQuery.WITHOUT_STATS)) {
            return files.filter(add -> undescribed.contains(locate(add))).collect(toImmutableMap(this::locate, DataFile::of, (first, _) -> first));
        }
    }

    private StoragePath locate(FileAction file)
    {
        return log.root().resolveUri(file.path());
    }

    record Change(DataFile file, Optional<String> type, Optional<DeletionVector> only) {}
}
