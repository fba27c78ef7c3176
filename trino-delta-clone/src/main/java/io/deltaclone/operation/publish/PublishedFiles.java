package io.deltaclone.operation.publish;

import io.deltaclone.job.copy.Placement;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.FileComparison;
import io.deltaclone.table.FileSet;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.RowIds;
import io.deltaclone.table.file.FileIdentity;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The files that a publish takes from the source and gives to it. Every stream must be closed.
 */
final class PublishedFiles
{
    private static final int NAMED_CLASHES = 5;

    private final Branch branch;
    private final Function<FileQuery, Stream<AddFile>> gained;
    private final FileKeySet gainedData = new FileKeySet();
    private final FileKeySet placedPaths = new FileKeySet();
    private Function<FileQuery, Stream<AddFile>> removes = _ -> Stream.empty();
    // Of the source's files that only get another vector, those whose path or row ids don't follow from the clone's add
    private final Map<FileKey, Held> held = new HashMap<>();
    private final List<String> clashes = new ArrayList<>();
    private long clashCount;
    private long staying;
    private boolean addsVectors;
    private FileTotals added = FileTotals.NONE;
    private FileTotals removed = FileTotals.NONE;

    private PublishedFiles(Branch branch, Function<FileQuery, Stream<AddFile>> gained)
    {
        this.branch = branch;
        this.gained = gained;
    }

    /**
     * All that the clone's files differ by from its base's.
     */
    static PublishedFiles net(Branch branch)
    {
        FileComparison files = FileComparison.ofVersions(branch.base(), branch.head());
        return new PublishedFiles(branch, files::gained).matchSource(files::lost);
    }

    /**
     * For a clone that has only appended: the files as it first wrote them, whatever it has compacted since.
     */
    static PublishedFiles appended(Branch branch)
    {
        return new PublishedFiles(branch, _ -> branch.rowChanges().map(AddFile.class::cast)).matchSource(_ -> Stream.empty());
    }

    // The source must still have each file that the clone has lost, once, and none that it has gained.
    private PublishedFiles matchSource(Function<FileQuery, Stream<AddFile>> lostFiles)
    {
        StoragePath clone = branch.head().root();
        Placement placement = placement();
        forEach(gained.apply(FileQuery.WITHOUT_STATS), add -> {
            gainedData.add(FileIdentity.ofData(clone, add));
            placedPaths.add(FileKey.ofText(placement.place(add).add().path()));
            added = added.plusFile(add.size());
            addsVectors |= add.deletionVector().isPresent();
        });
        FileKeySet lost = new FileKeySet();
        FileComparison match = FileComparison.of(FileSet.of(branch.source()), FileSet.in(clone, lostFiles), new FileComparison.Observer()
        {
            @Override
            public void wanted(AddFile add, FileKey identity)
            {
                lost.add(identity);
            }

            @Override
            public void found(AddFile add, FileKey identity, boolean isMatched)
            {
                inSource(add, isMatched, lost.contains(identity));
            }
        });
        forEach(match.gained(FileQuery.WITHOUT_STATS), add -> clash(clone, add));
        removed = match.keptTotals();
        removes = match::kept;
        return this;
    }

    private void inSource(AddFile add, boolean isRemoved, boolean isLostInClone)
    {
        FileKey data = FileIdentity.ofData(branch.source().root(), add);
        if (!isRemoved && (isLostInClone || gainedData.contains(data))) {
            clash(branch.source().root(), add);
        }
        else if (gainedData.contains(data)) {
            staying++;
            if (add.rowIds().isPresent() || !placedPaths.contains(FileKey.ofText(add.path()))) {
                held.put(data, new Held(add.path(), add.rowIds()));
            }
        }
    }

    private void clash(StoragePath root, AddFile add)
    {
        clashCount++;
        String file = root.resolveUri(add.path()).toString();
        if (clashes.size() < NAMED_CLASHES && !clashes.contains(file)) {
            clashes.add(file);
        }
    }

    /**
     * Names the files that the source no longer has as the base had them, or has already.
     */
    Optional<String> conflict()
    {
        return clashes.isEmpty()
                ? Optional.empty()
                : Optional.of("both have changed, removed or compacted %s%s".formatted(String.join(", ", clashes), clashes.size() == NAMED_CLASHES && clashCount > NAMED_CLASHES ? " and more files" : ""));
    }

    FileTotals added()
    {
        return added;
    }

    FileTotals removed()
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
        return removed.files() > 0 && added.files() > staying;
    }

    /**
     * As the source logs them.
     */
    Stream<AddFile> removes(FileQuery query)
    {
        return removes.apply(query);
    }

    /**
     * As the source will log them. Row ids belong to one table, so only a file that stays keeps them.
     */
    Stream<Placement.Placed> adds(FileQuery query)
    {
        Placement placement = placement();
        return gained.apply(query).map(add -> {
            Optional<Held> kept = Optional.ofNullable(held.get(FileIdentity.ofData(branch.head().root(), add)));
            return placement.place(add.withRowIds(kept.flatMap(Held::rowIds)), kept.map(Held::path));
        });
    }

    private Placement placement()
    {
        return new Placement(branch.head(), branch.source().root(), Optional.empty(), _ -> false);
    }

    private static void forEach(Stream<AddFile> files, Consumer<AddFile> action)
    {
        try (files) {
            files.forEach(action);
        }
    }

    private record Held(String path, Optional<RowIds> rowIds) {}
}
