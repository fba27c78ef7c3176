package io.deltaclone.clone;

import io.deltaclone.clone.copy.Placement;
import io.deltaclone.log.FileKey;
import io.deltaclone.log.FileKeySet;
import io.deltaclone.log.FileQuery;
import io.deltaclone.log.Snapshot;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.log.action.DeletionVector;
import io.deltaclone.log.action.RemoveFile;
import io.deltaclone.log.format.FileTotals;
import io.deltaclone.registry.CopyNames;
import io.deltaclone.registry.Lenders;
import io.deltaclone.storage.StoragePath;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The adds and removes that turn a target's files into a source's. Files are compared by origin, so a copy equals its
 * original; only a compact key is kept for each.
 */
final class FileDifference
{
    private final Snapshot source;
    private final Optional<Snapshot> target;
    private final Supplier<Placement> placements;
    private final FileKeySet kept = new FileKeySet();
    private final FileKeySet keptActions = new FileKeySet();
    // Data files that the target holds under another vector, and not by the name that a copy would get
    private final Map<String, String> heldData = new HashMap<>();

    private FileTotals keptTotals = FileTotals.NONE;
    private FileTotals removed = FileTotals.NONE;

    FileDifference(Snapshot source, Optional<Snapshot> target, Supplier<Placement> placements)
    {
        this.source = source;
        this.target = target;
        this.placements = placements;
        target.ifPresent(this::compare);
    }

    private void compare(Snapshot table)
    {
        Placement placement = placements.get();
        FileKeySet wanted = new FileKeySet();
        FileKeySet wantedData = new FileKeySet();
        FileKeySet wantedBorrowed = new FileKeySet();
        try (Stream<AddFile> files = source.files(FileQuery.WITHOUT_STATS)) {
            files.forEach(add -> {
                StoragePath data = placement.dataFile(add);
                wanted.add(identity(source.root(), data, add));
                wantedData.add(FileKey.ofText(CopyNames.origin(data, add.size())));
                borrowed(table, placement.place(add).add()).forEach(wantedBorrowed::add);
            });
        }
        try (Stream<AddFile> files = table.files(FileQuery.WITHOUT_STATS)) {
            files.forEach(add -> {
                StoragePath data = table.root().resolveUri(add.path());
                FileKey identity = identity(table.root(), data, add);
                // What the target owns is always good enough; what it borrows, only if it is to borrow just that
                if (wanted.contains(identity) && borrowed(table, add).allMatch(wantedBorrowed::contains) && kept.add(identity)) {
                    keptTotals = keptTotals.plusFile(add.size());
                    keptActions.add(asLogged(add));
                    return;
                }
                removed = removed.plusFile(add.size());
                String origin = CopyNames.origin(data, add.size());
                if (!Lenders.isBorrowed(table.root(), data) && wantedData.contains(FileKey.ofText(origin))) {
                    heldData.put(origin, add.path());
                }
            });
        }
    }

    FileTotals added(FileTotals ofSource)
    {
        return ofSource.minus(keptTotals);
    }

    FileTotals removed()
    {
        return removed;
    }

    /**
     * The stream must be closed.
     */
    Stream<Placement.Placed> adds(FileQuery query)
    {
        Placement placement = placements.get();
        return source.files(query)
                .filter(add -> kept.isEmpty() || !kept.contains(identity(source.root(), placement.dataFile(add), add)))
                .map(add -> heldData.isEmpty()
                        ? placement.place(add)
                        : placement.place(add, Optional.ofNullable(heldData.get(CopyNames.origin(placement.dataFile(add), add.size())))));
    }

    /**
     * The stream must be closed.
     */
    Stream<RemoveFile> removes()
    {
        long now = System.currentTimeMillis();
        return target.filter(_ -> removed.files() > 0)
                .map(table -> table.files(FileQuery.WITHOUT_STATS).filter(add -> !keptActions.contains(asLogged(add))).map(add -> add.remove(now, true)))
                .orElseGet(Stream::empty);
    }

    private static Stream<FileKey> borrowed(Snapshot table, AddFile add)
    {
        return add.storedFiles(table.root()).stream().filter(file -> Lenders.isBorrowed(table.root(), file)).map(FileKey::of);
    }

    private static FileKey asLogged(AddFile add)
    {
        return FileKey.ofText(add.path() + "\0" + add.deletionVector().map(DeletionVector::uniqueId).orElse(""));
    }

    private static FileKey identity(StoragePath root, StoragePath data, AddFile add)
    {
        String vector = add.deletionVector()
                .map(descriptor -> descriptor.file(root).map(file -> CopyNames.vectorCopy(file) + "@" + descriptor.offset().orElse(0)).orElseGet(descriptor::uniqueId))
                .orElse("");
        return FileKey.ofText(CopyNames.origin(data, add.size()) + vector + new TreeMap<>(add.partitionValues()));
    }
}
