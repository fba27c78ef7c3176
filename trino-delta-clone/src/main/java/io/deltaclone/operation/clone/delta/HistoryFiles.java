package io.deltaclone.operation.clone.delta;

import io.airlift.slice.Slices;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.job.copy.Transfer;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.file.Lenders;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;

/**
 * Puts the files of a source's commits where a clone with history has them. A remove gets the very path and vector that the clone's add
 * has, also where the clone holds the file under a name of its own. Not thread-safe.
 */
final class HistoryFiles
{
    private final StoragePath sourceRoot;
    private final StoragePath root;
    private final Placement placement;
    // By path, for the removes that leave out their file's size or misstate it. A copy's name depends on it
    private final Map<FileKey, Long> sizes = new HashMap<>();
    // By origin, those of the clone's files that the commits name
    private final FileKeySet heldCopies = new FileKeySet();
    private final Map<FileKey, String> heldPaths = new HashMap<>();
    private final Map<FileKey, DeletionVector> heldVectors = new HashMap<>();

    /**
     * An action as the clone's log will hold it, and what must be done before that is true.
     *
     * @param file the same as an add
     */
    record Repeated(Action action, Placement.Placed file) {}

    private HistoryFiles(StoragePath sourceRoot, StoragePath root, Placement placement)
    {
        this.sourceRoot = sourceRoot;
        this.root = root;
        this.placement = placement;
    }

    /**
     * @param before the source's files before the commits
     * @param held the clone's files before the commits
     */
    static HistoryFiles of(
            HistoryPlan plan,
            Placement placement,
            Supplier<Stream<AddFile>> before,
            Supplier<Stream<Action>> commits,
            Supplier<Stream<AddFile>> held)
    {
        HistoryFiles files = new HistoryFiles(plan.source().last().root(), plan.log().root(), placement);
        files.findSizes(() -> Stream.concat(before.get(), commits.get()));
        FileKeySet named = new FileKeySet();
        forEach(commits, FileAction.class, action -> named.add(files.origin(files.asAdd(action))));
        forEach(held, AddFile.class, add -> files.noteHeld(add, named));
        return files;
    }

    private void findSizes(Supplier<Stream<Action>> actions)
    {
        FileKeySet added = new FileKeySet();
        FileKeySet unknown = new FileKeySet();
        forEach(actions, FileAction.class, action -> {
            if (action instanceof AddFile add) {
                checkImmutable(add);
                added.add(origin(add));
            }
            else if (!added.contains(origin(asAdd(action)))) {
                unknown.add(FileKey.ofDataFile(sourceRoot, action));
            }
        });
        if (!unknown.isEmpty()) {
            forEach(actions, AddFile.class, add -> Optional.of(FileKey.ofDataFile(sourceRoot, add))
                    .filter(unknown::contains)
                    .ifPresent(path -> sizes.put(path, add.size())));
        }
    }

    private void checkImmutable(AddFile add)
    {
        StoragePath file = placement.dataFile(add);
        if (FileStamp.of(add).isPresent() && !CopyNames.isCopy(file)) {
            throw new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("Can't clone the history of the table at %s: it has borrowed %s "
                    + "from a Parquet table, which may overwrite it in place. Clone it without history").formatted(sourceRoot, file));
        }
    }

    private void noteHeld(AddFile add, FileKeySet named)
    {
        StoragePath data = root.resolveUri(add.path());
        FileKey origin = FileKey.ofText(CopyNames.origin(data, add));
        if (!named.contains(origin)) {
            return;
        }
        if (add.path().equals(CopyNames.copy(data, add))) {
            heldCopies.add(origin);
        }
        else if (!Lenders.isBorrowed(root, data) || !data.scheme().equals(sourceRoot.scheme())) {
            heldPaths.put(origin, add.path());
        }
        add.deletionVector().ifPresent(vector -> heldVectors.put(vectorKey(origin, root, vector), vector));
    }

    Repeated repeat(Action action)
    {
        if (action instanceof ChangeFile change) {
            Placement.Placed placed = inChangeFolder(placement.place(stub(change.path(), change.partitionValues(), change.size())));
            return new Repeated(new ChangeFile(placed.add().path(), change.partitionValues(), change.size()), placed);
        }
        Placement.Placed placed = place(asAdd((FileAction) action));
        AddFile add = placed.add();
        if (action instanceof RemoveFile remove) {
            return new Repeated(
                    new RemoveFile(
                            add.path(),
                            remove.deletionTimestamp(),
                            remove.dataChange(),
                            remove.partitionValues(),
                            OptionalLong.of(add.size()),
                            add.deletionVector(),
                            remove.rowIds()),
                    placed);
        }
        return new Repeated(add, placed);
    }

    private Placement.Placed place(AddFile add)
    {
        StoragePath data = placement.dataFile(add);
        FileKey origin = origin(add);
        Optional<String> path = heldCopies.contains(origin)
                ? Optional.of(CopyNames.copy(data, add))
                : Optional.ofNullable(heldPaths.get(origin));
        Optional<DeletionVector> vector = add.deletionVector().map(found -> heldVectors.get(vectorKey(origin, sourceRoot, found)));
        if (vector.isEmpty()) {
            return placement.place(add, path);
        }
        Placement.Placed placed = placement.place(add.withLocation(add.path(), Optional.empty()), path);
        return new Placement.Placed(placed.add().withLocation(placed.add().path(), vector), placed.transfers());
    }

    private Placement.Placed inChangeFolder(Placement.Placed placed)
    {
        if (placed.transfers().isEmpty()) {
            return placed;
        }
        String path = ChangeFile.FOLDER + "/" + placed.add().path();
        Transfer copy = placed.transfers().getFirst();
        return new Placement.Placed(
                placed.add().withLocation(path, Optional.empty()),
                List.of(new Transfer(copy.from(), root.child(path), copy.size(), copy.stamp(), copy.link(), copy.needsChecksum())));
    }

    private AddFile asAdd(FileAction action)
    {
        return switch (action) {
            case AddFile add -> add;
            case RemoveFile remove -> {
                long size = sizes.getOrDefault(FileKey.ofDataFile(sourceRoot, remove), remove.size().orElse(0));
                yield stub(remove.path(), Map.of(), size).withLocation(remove.path(), remove.deletionVector());
            }
        };
    }

    private static AddFile stub(String path, Map<String, @Nullable String> partitionValues, long size)
    {
        return AddFile.written(path, partitionValues, size, 0, Slices.EMPTY_SLICE, Map.of()).withoutStats();
    }

    private FileKey origin(AddFile add)
    {
        return FileKey.ofText(CopyNames.origin(placement.dataFile(add), add));
    }

    private static FileKey vectorKey(FileKey origin, StoragePath table, DeletionVector vector)
    {
        return FileKey.ofText(origin + vector.file(table).map(file -> CopyNames.vectorCopy(file) + "@" + vector.offset())
                .orElseGet(vector::uniqueId));
    }

    static <T> void forEach(Supplier<? extends Stream<?>> actions, Class<T> type, Consumer<T> step)
    {
        try (Stream<?> stream = actions.get()) {
            stream.filter(type::isInstance).map(type::cast).forEach(step);
        }
    }
}
