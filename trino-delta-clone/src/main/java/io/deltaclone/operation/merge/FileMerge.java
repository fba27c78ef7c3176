package io.deltaclone.operation.merge;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.FileSet;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.RowIds;
import io.deltaclone.table.file.FileIdentity;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The whole files that a merge takes from its target and gives to it. Every stream must be closed.
 */
public final class FileMerge
{
    private final Snapshot incoming;
    private final Snapshot target;
    private final Function<FileQuery, Stream<AddFile>> gained;
    private final FileKeySet gainedData = new FileKeySet();
    private final FileKeySet placedPaths = new FileKeySet();
    private Function<FileQuery, Stream<AddFile>> removes = _ -> Stream.empty();
    // The target's data files that only get another vector, and those of them whose path or row ids don't follow from the incoming add
    private final FileKeySet staying = new FileKeySet();
    private final Map<FileKey, Held> held = new HashMap<>();
    private boolean clashes;
    private boolean addsVectors;
    private FileTotals added = FileTotals.NONE;
    private FileTotals removed = FileTotals.NONE;

    private record Held(String path, Optional<RowIds> rowIds) {}

    private FileMerge(Sides sides, Function<FileQuery, Stream<AddFile>> gained)
    {
        this.incoming = sides.incoming().table();
        this.target = sides.target().table();
        this.gained = gained;
    }

    static FileMerge none(Sides sides)
    {
        return new FileMerge(sides, _ -> Stream.empty());
    }

    /**
     * All that the incoming files differ by from those of a base.
     */
    static FileMerge since(Snapshot base, Sides sides)
    {
        FileComparison files = FileComparison.ofVersions(base, sides.incoming().table());
        return new FileMerge(sides, files::gained).matchTarget(FileSet.in(base.root(), files::lost));
    }

    /**
     * Adds some of the incoming files, and removes none.
     */
    static FileMerge adding(Predicate<AddFile> wanted, Sides sides)
    {
        Snapshot incoming = sides.incoming().table();
        return new FileMerge(sides, query -> incoming.files(query).filter(wanted))
                .matchTarget(FileSet.in(incoming.root(), _ -> Stream.empty()));
    }

    private FileMerge matchTarget(FileSet lostFiles)
    {
        Placement placement = placement(false);
        try (Stream<AddFile> adds = gained.apply(FileQuery.WITHOUT_STATS)) {
            adds.forEach(add -> {
                gainedData.add(FileIdentity.ofData(incoming.root(), add));
                placedPaths.add(FileKey.ofText(placement.place(add).add().path()));
                added = added.plusFile(add.size());
                addsVectors |= add.deletionVector().isPresent();
            });
        }
        FileKeySet lost = new FileKeySet();
        FileComparison match = FileComparison.of(FileSet.of(target), lostFiles, new FileComparison.Observer()
        {
            @Override
            public void wanted(AddFile add, FileKey identity)
            {
                lost.add(identity);
            }

            @Override
            public void found(AddFile add, FileKey identity, boolean isMatched)
            {
                inTarget(add, isMatched, lost.contains(identity));
            }
        });
        removed = match.keptTotals();
        removes = match::kept;
        clashes |= removed.files() < lost.size();
        return this;
    }

    private void inTarget(AddFile add, boolean isRemoved, boolean isLost)
    {
        FileKey data = FileIdentity.ofData(target.root(), add);
        if (!isRemoved) {
            clashes |= isLost || gainedData.contains(data);
        }
        else if (gainedData.contains(data)) {
            staying.add(data);
            if (add.rowIds().isPresent() || !placedPaths.contains(FileKey.ofText(add.path()))) {
                held.put(data, new Held(add.path(), add.rowIds()));
            }
        }
    }

    /**
     * Whether the target lacks a file that is to be removed, or already has one that is to be added.
     */
    boolean clashes()
    {
        return clashes;
    }

    public FileTotals added()
    {
        return added;
    }

    public FileTotals removed()
    {
        return removed;
    }

    boolean addsVectors()
    {
        return addsVectors;
    }

    /**
     * Whether some rows may both leave in one file and come in another.
     */
    boolean mayMoveRows()
    {
        return removed.files() > 0 && added.files() > staying.size();
    }

    /**
     * As the target logs them.
     */
    public Stream<AddFile> removes(FileQuery query)
    {
        return removes.apply(query);
    }

    /**
     * As the target's log would hold them. Row ids belong to one table, so a file that is new from another has none.
     *
     * @param borrowed whether files in other folders are named where they lie, rather than copied
     */
    public Stream<Placement.Placed> adds(FileQuery query, boolean borrowed)
    {
        Placement placement = placement(borrowed);
        Placement copying = placement(false);
        boolean sameTable = incoming.root().equals(target.root());
        return gained.apply(query).map(add -> {
            FileKey data = FileIdentity.ofData(incoming.root(), add);
            Optional<Held> kept = Optional.ofNullable(held.get(data));
            Optional<String> path = kept.map(Held::path)
                    .or(() -> Optional.of(add).filter(_ -> staying.contains(data)).map(_ -> copying.place(add).add().path()));
            return placement.place(add.withRowIds(kept.flatMap(Held::rowIds).or(() -> add.rowIds().filter(_ -> sameTable))), path);
        });
    }

    private Placement placement(boolean borrowed)
    {
        return new Placement(incoming, target.root(), Optional.empty(), _ -> borrowed);
    }
}
