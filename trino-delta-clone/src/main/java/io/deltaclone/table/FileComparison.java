package io.deltaclone.table;

import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileIdentity;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import io.trino.spi.TrinoException;

import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_COMPARABLE;

/**
 * What one set of files keeps, loses and gains on its way to another. A copy equals its original. Only a compact key is held for each
 * file, and every stream must be closed.
 */
public final class FileComparison
{
    private final FileSet from;
    private final FileSet to;
    private final FileKeySet kept = new FileKeySet();
    // A set may hold the same rows twice, under two paths, and then keeps only one of them
    private final FileKeySet keptAsLogged = new FileKeySet();
    private FileTotals keptTotals = FileTotals.NONE;
    private FileTotals lostTotals = FileTotals.NONE;
    private boolean gains = true;

    /**
     * Sees each file once: first all of the set that is wanted, then all of the set that is there.
     */
    public interface Observer
    {
        default void wanted(AddFile add, FileKey identity) {}

        /**
         * False if a file that is there must go although its rows are wanted.
         */
        default boolean mayKeep(AddFile add)
        {
            return true;
        }

        default void found(AddFile add, FileKey identity, boolean isKept) {}
    }

    private FileComparison(FileSet from, FileSet to)
    {
        this.from = from;
        this.to = to;
    }

    public static FileComparison of(FileSet from, FileSet to, Observer observer)
    {
        FileComparison comparison = new FileComparison(from, to);
        comparison.compare(observer);
        return comparison;
    }

    /**
     * All is gained, so no file is read to find that out.
     */
    public static FileComparison ofNewTable(FileSet to)
    {
        return new FileComparison(new FileSet(_ -> Stream.empty(), to.identity()), to);
    }

    /**
     * For comparing rows, which a file that a version holds twice would falsify.
     */
    public static FileComparison ofVersions(TableVersion from, TableVersion to)
    {
        FileKeySet inFrom = new FileKeySet();
        FileKeySet inTo = new FileKeySet();
        return of(FileSet.of(from), FileSet.of(to), new Observer()
        {
            @Override
            public void wanted(AddFile add, FileKey identity)
            {
                checkFirst(inTo.add(identity), to, add);
            }

            @Override
            public void found(AddFile add, FileKey identity, boolean isKept)
            {
                checkFirst(inFrom.add(identity), from, add);
            }
        });
    }

    private static void checkFirst(boolean first, TableVersion table, AddFile add)
    {
        if (!first) {
            throw new TrinoException(DELTA_CLONE_NOT_COMPARABLE, ("Version %s of the table at %s holds %s twice, so it can't be compared "
                    + "file by file. Compare the rows with EXCEPT ALL").formatted(table.version(), table.root(), add.path()));
        }
    }

    private void compare(Observer observer)
    {
        FileKeySet wanted = new FileKeySet();
        to.forEach((add, identity) -> {
            wanted.add(identity);
            observer.wanted(add, identity);
        });
        from.forEach((add, identity) -> {
            boolean isKept = wanted.contains(identity) && observer.mayKeep(add) && kept.add(identity);
            if (isKept) {
                keptAsLogged.add(FileIdentity.asLogged(add));
                keptTotals = keptTotals.plusFile(add.size());
            }
            else {
                lostTotals = lostTotals.plusFile(add.size());
            }
            observer.found(add, identity, isKept);
        });
        gains = wanted.size() > kept.size();
    }

    public boolean isEmpty()
    {
        return !gains && lostTotals.files() == 0;
    }

    public FileTotals keptTotals()
    {
        return keptTotals;
    }

    public FileTotals lostTotals()
    {
        return lostTotals;
    }

    /**
     * As the first set logs them.
     */
    public Stream<AddFile> kept(FileQuery query)
    {
        return kept.isEmpty() ? Stream.empty() : from.stream(query).filter(add -> keptAsLogged.contains(FileIdentity.asLogged(add)));
    }

    /**
     * As the first set logs them.
     */
    public Stream<AddFile> lost(FileQuery query)
    {
        return lostTotals.files() == 0
                ? Stream.empty()
                : from.stream(query).filter(add -> !keptAsLogged.contains(FileIdentity.asLogged(add)));
    }

    /**
     * As the second set logs them.
     */
    public Stream<AddFile> gained(FileQuery query)
    {
        return gains ? to.stream(query).filter(add -> kept.isEmpty() || !kept.contains(to.identity().apply(add))) : Stream.empty();
    }
}
