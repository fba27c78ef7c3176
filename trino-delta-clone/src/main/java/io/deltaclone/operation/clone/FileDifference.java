package io.deltaclone.operation.clone;

import io.deltaclone.job.copy.Placement;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileIdentity;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.Lenders;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The adds and removes that turn a target's files into a source's. Files are compared by origin, so a copy equals its
 * original; only a compact key is kept for each.
 */
final class FileDifference
{
    private final StoragePath sourceRoot;
    private final StoragePath targetRoot;
    private final ComparedFiles compared;
    private final Supplier<Placement> placements;
    private final Predicate<StoragePath> isStored;
    private final FileKeySet kept = new FileKeySet();
    private final FileKeySet keptActions = new FileKeySet();
    // Kept in the log, but lost from the target's folder
    private final FileKeySet toRepair = new FileKeySet();
    // Removed, but added again under the same path. A commit may not hold both, and the add is enough
    private final FileKeySet superseded = new FileKeySet();
    private boolean removesStampedFiles;
    // By origin, the data files that the target holds under another vector. A copy's path need not be kept: it follows from the origin
    private final FileKeySet heldCopies = new FileKeySet();
    private final Map<FileKey, String> heldOriginals = new HashMap<>();

    private FileTotals keptTotals = FileTotals.NONE;
    private FileTotals removed = FileTotals.NONE;

    /**
     * @param repartitions whether the same files may come with other partition values, as after an Iceberg table's partitioning has evolved
     * @param isStored whether a file in the target's folder is really there
     */
    FileDifference(StoragePath sourceRoot, StoragePath targetRoot, ComparedFiles compared, boolean targetExists, boolean repartitions, Supplier<Placement> placements, Predicate<StoragePath> isStored)
    {
        this.sourceRoot = sourceRoot;
        this.targetRoot = targetRoot;
        this.compared = compared;
        this.placements = placements;
        this.isStored = isStored;
        if (targetExists) {
            compare();
        }
        if (removesStampedFiles || repartitions) {
            try (Stream<Placement.Placed> adds = placed(FileQuery.WITHOUT_STATS, identity -> !kept.contains(identity))) {
                adds.forEach(placed -> superseded.add(asLogged(placed.add())));
            }
        }
    }

    private void compare()
    {
        Placement placement = placements.get();
        FileKeySet wanted = new FileKeySet();
        FileKeySet wantedData = new FileKeySet();
        FileKeySet wantedAsPlaced = new FileKeySet();
        FileKeySet wantedBorrowed = new FileKeySet();
        try (Stream<AddFile> files = compared.ofSource().apply(FileQuery.WITHOUT_STATS)) {
            files.forEach(add -> {
                StoragePath data = placement.dataFile(add);
                AddFile placed = placement.place(add).add();
                wanted.add(FileIdentity.ofRows(sourceRoot, data, add));
                wantedData.add(origin(data, add));
                wantedAsPlaced.add(asLogged(placed));
                borrowed(placed).forEach(wantedBorrowed::add);
            });
        }
        try (Stream<AddFile> files = compared.ofTarget().apply(FileQuery.WITHOUT_STATS)) {
            files.forEach(add -> {
                List<StoragePath> stored = add.storedFiles(targetRoot);
                StoragePath data = stored.getFirst();
                FileKey identity = FileIdentity.ofRows(targetRoot, data, add);
                boolean intact = stored.stream().filter(targetRoot::contains).allMatch(isStored);
                // What the target owns is good enough; what it borrows, only if it is to borrow just that; what it has lost, only if it comes back under that name
                boolean usable = intact ? borrowed(add).allMatch(wantedBorrowed::contains) : wantedAsPlaced.contains(asLogged(add));
                if (usable && wanted.contains(identity) && kept.add(identity)) {
                    keptTotals = keptTotals.plusFile(add.size());
                    keptActions.add(asLogged(add));
                    if (!intact) {
                        toRepair.add(identity);
                    }
                    return;
                }
                removed = removed.plusFile(add.size());
                removesStampedFiles |= FileStamp.of(add).isPresent();
                if (intact && !Lenders.isBorrowed(targetRoot, data) && wantedData.contains(origin(data, add))) {
                    hold(data, add);
                }
            });
        }
    }

    private void hold(StoragePath data, AddFile add)
    {
        if (add.path().equals(CopyNames.copy(data, add))) {
            heldCopies.add(origin(data, add));
        }
        else {
            heldOriginals.put(origin(data, add), add.path());
        }
    }

    FileTotals added()
    {
        return compared.sourceTotals().minus(keptTotals);
    }

    FileTotals removed()
    {
        return removed;
    }

    /**
     * Whether an add may take the place of a live file without a remove.
     */
    boolean maySupersede()
    {
        return !superseded.isEmpty();
    }

    boolean hasRepairs()
    {
        return !toRepair.isEmpty();
    }

    /**
     * Like the other streams here, it must be closed.
     */
    Stream<Placement.Placed> adds()
    {
        return placed(FileQuery.ALL, identity -> !kept.contains(identity));
    }

    /**
     * The adds without statistics, and the files to repair.
     */
    Stream<Placement.Placed> toPutInPlace()
    {
        return placed(FileQuery.WITHOUT_STATS, identity -> !kept.contains(identity) || toRepair.contains(identity));
    }

    Stream<RemoveFile> removes()
    {
        long now = System.currentTimeMillis();
        return removed.files() == 0
                ? Stream.empty()
                : compared.ofTarget().apply(FileQuery.WITHOUT_STATS).filter(add -> !keptActions.contains(asLogged(add)) && !superseded.contains(asLogged(add))).map(add -> add.remove(now, true));
    }

    /**
     * The target's adds that stay.
     */
    Stream<AddFile> kept()
    {
        return compared.ofTarget().apply(FileQuery.ALL).filter(add -> keptActions.contains(asLogged(add)));
    }

    private Stream<Placement.Placed> placed(FileQuery query, Predicate<FileKey> selected)
    {
        Placement placement = placements.get();
        return compared.ofSource().apply(query)
                .filter(add -> kept.isEmpty() || selected.test(FileIdentity.ofRows(sourceRoot, placement.dataFile(add), add)))
                .map(add -> heldCopies.isEmpty() && heldOriginals.isEmpty() ? placement.place(add) : placement.place(add, heldAs(placement.dataFile(add), add)));
    }

    private Optional<String> heldAs(StoragePath data, AddFile add)
    {
        FileKey origin = origin(data, add);
        return heldCopies.contains(origin) ? Optional.of(CopyNames.copy(data, add)) : Optional.ofNullable(heldOriginals.get(origin));
    }

    private Stream<FileKey> borrowed(AddFile add)
    {
        return add.storedFiles(targetRoot).stream().filter(file -> Lenders.isBorrowed(targetRoot, file)).map(FileKey::of);
    }

    private static FileKey origin(StoragePath data, AddFile add)
    {
        return FileKey.ofText(CopyNames.origin(data, add));
    }

    private static FileKey asLogged(AddFile add)
    {
        return FileKey.ofText(add.path() + "\0" + add.deletionVector().map(DeletionVector::uniqueId).orElse(""));
    }
}
