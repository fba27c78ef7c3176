package io.deltaclone.operation.clone.delta;

import io.deltaclone.job.copy.Placement;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.FileSet;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.action.RowIds;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileIdentity;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.Lenders;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The adds and removes that turn a target's files into a source's, each add placed where the target is to have it. Every stream must be
 * closed.
 */
final class FileDifference
{
    private final DeltaClonePlan plan;
    private final FileTotals wantedTotals;
    private final Supplier<Placement> placements;
    private final FileComparison comparison;
    private final Survey survey;
    // Removed, but added again under the same path. A commit may not hold both, and the add is enough
    private final FileKeySet superseded = new FileKeySet();

    private FileDifference(
            DeltaClonePlan plan,
            FileTotals wantedTotals,
            Supplier<Placement> placements,
            FileComparison comparison,
            Survey survey)
    {
        this.plan = plan;
        this.wantedTotals = wantedTotals;
        this.placements = placements;
        this.comparison = comparison;
        this.survey = survey;
    }

    /**
     * @param isStored whether a file in the target's folder is really there
     */
    static FileDifference of(DeltaClonePlan plan, ComparedFiles compared, Supplier<Placement> placements, Predicate<StoragePath> isStored)
    {
        Placement placement = placements.get();
        StoragePath root = plan.log().root();
        FileSet wanted = new FileSet(compared.ofSource(), add -> FileIdentity.ofRows(plan.source().root(), placement.dataFile(add), add));
        Survey survey = new Survey(root, placement, isStored, wanted);
        FileComparison comparison = plan.existing().isPresent()
                ? FileComparison.of(FileSet.in(root, compared.ofTarget()), wanted, survey)
                : FileComparison.ofNewTable(wanted);
        FileDifference difference = new FileDifference(plan, compared.sourceTotals(), placements, comparison, survey);
        if (survey.removesStampedFiles || plan.repartitions()) {
            try (Stream<Placement.Placed> adds = difference.placed(comparison.gained(FileQuery.WITHOUT_STATS))) {
                adds.forEach(placed -> difference.superseded.add(FileIdentity.asLogged(placed.add())));
            }
        }
        return difference;
    }

    FileTotals added()
    {
        return wantedTotals.minus(comparison.keptTotals());
    }

    FileTotals removed()
    {
        return comparison.lostTotals();
    }

    boolean isEmpty()
    {
        return added().files() == 0 && removed().files() == 0 && survey.toRepair.isEmpty();
    }

    /**
     * Whether an add may take the place of a live file without a remove.
     */
    boolean maySupersede()
    {
        return !superseded.isEmpty();
    }

    Stream<Placement.Placed> adds()
    {
        return placed(comparison.gained(FileQuery.ALL));
    }

    /**
     * The adds without statistics, and the files to repair.
     */
    Stream<Placement.Placed> toPutInPlace()
    {
        return placed(Stream.concat(comparison.gained(FileQuery.WITHOUT_STATS), survey.toRepair()));
    }

    Stream<RemoveFile> removes()
    {
        long now = System.currentTimeMillis();
        return comparison.lost(FileQuery.WITHOUT_STATS)
                .filter(add -> !superseded.contains(FileIdentity.asLogged(add)))
                .map(add -> add.remove(now, true));
    }

    /**
     * The target's adds that stay.
     */
    Stream<AddFile> kept()
    {
        return comparison.kept(FileQuery.ALL);
    }

    // Row ids belong to one table: its own old versions have theirs, and so has a data file that it holds already.
    private Stream<Placement.Placed> placed(Stream<AddFile> adds)
    {
        Placement placement = placements.get();
        boolean ownVersion = plan.source().tableId().equals(plan.definition().metadata().id());
        return adds.map(add -> {
            if (survey.holdsNone()) {
                return placement.place(ownVersion ? add : add.withRowIds(Optional.empty()));
            }
            StoragePath data = placement.dataFile(add);
            FileKey origin = origin(data, add);
            Optional<RowIds> rowIds = Optional.ofNullable(survey.heldRowIds.get(origin)).or(() -> add.rowIds().filter(_ -> ownVersion));
            Optional<String> heldAs = survey.heldCopies.contains(origin)
                    ? Optional.of(CopyNames.copy(data, add))
                    : Optional.ofNullable(survey.heldOriginals.get(origin));
            return placement.place(add.withRowIds(rowIds), heldAs);
        });
    }

    private static FileKey origin(StoragePath data, AddFile add)
    {
        return FileKey.ofText(CopyNames.origin(data, add));
    }

    /**
     * Says which of the target's files will do as they are, and notes what can be saved of the others.
     */
    private static final class Survey
            implements FileComparison.Observer
    {
        private final StoragePath root;
        private final Placement placement;
        private final Predicate<StoragePath> isStored;
        private final FileSet wanted;
        private final FileKeySet wantedData = new FileKeySet();
        private final FileKeySet wantedAsPlaced = new FileKeySet();
        private final FileKeySet wantedBorrowed = new FileKeySet();
        // Kept in the log, but lost from the target's folder
        private final FileKeySet toRepair = new FileKeySet();
        // By origin, the data files that the target holds under another vector. A copy's path follows from the origin
        private final FileKeySet heldCopies = new FileKeySet();
        private final Map<FileKey, String> heldOriginals = new HashMap<>();
        private final Map<FileKey, RowIds> heldRowIds = new HashMap<>();
        private boolean removesStampedFiles;

        Survey(StoragePath root, Placement placement, Predicate<StoragePath> isStored, FileSet wanted)
        {
            this.root = root;
            this.placement = placement;
            this.isStored = isStored;
            this.wanted = wanted;
        }

        @Override
        public void wanted(AddFile add, FileKey identity)
        {
            AddFile placed = placement.place(add).add();
            wantedData.add(origin(placement.dataFile(add), add));
            wantedAsPlaced.add(FileIdentity.asLogged(placed));
            borrowed(placed).forEach(wantedBorrowed::add);
        }

        // What the target owns is good enough; what it borrows, only if it is to borrow just that; what it has lost, only if it comes back
        // under that name.
        @Override
        public boolean mayKeep(AddFile add)
        {
            return isIntact(add) ? borrowed(add).allMatch(wantedBorrowed::contains) : wantedAsPlaced.contains(FileIdentity.asLogged(add));
        }

        @Override
        public void found(AddFile add, FileKey identity, boolean isKept)
        {
            if (isKept) {
                if (!isIntact(add)) {
                    toRepair.add(identity);
                }
                return;
            }
            removesStampedFiles |= FileStamp.of(add).isPresent();
            StoragePath data = root.resolveUri(add.path());
            FileKey origin = origin(data, add);
            if (!wantedData.contains(origin)) {
                return;
            }
            add.rowIds().ifPresent(ids -> heldRowIds.put(origin, ids));
            if (isIntact(add) && !Lenders.isBorrowed(root, data)) {
                if (add.path().equals(CopyNames.copy(data, add))) {
                    heldCopies.add(origin);
                }
                else {
                    heldOriginals.put(origin, add.path());
                }
            }
        }

        boolean holdsNone()
        {
            return heldCopies.isEmpty() && heldOriginals.isEmpty() && heldRowIds.isEmpty();
        }

        Stream<AddFile> toRepair()
        {
            return toRepair.isEmpty()
                    ? Stream.empty()
                    : wanted.stream(FileQuery.WITHOUT_STATS).filter(add -> toRepair.contains(wanted.identity().apply(add)));
        }

        private boolean isIntact(AddFile add)
        {
            return add.storedFiles(root).stream().filter(root::contains).allMatch(isStored);
        }

        private Stream<FileKey> borrowed(AddFile add)
        {
            return add.storedFiles(root).stream().filter(file -> Lenders.isBorrowed(root, file)).map(FileKey::of);
        }
    }
}
