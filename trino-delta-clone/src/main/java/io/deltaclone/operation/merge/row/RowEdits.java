package io.deltaclone.operation.merge.row;

import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;

import java.util.BitSet;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The single rows that a merge gives to its target and takes from it.
 */
public final class RowEdits
{
    public static final RowEdits NONE = new RowEdits(Selection.NONE, Selection.NONE, WholeFiles.none());

    private final Selection added;
    private final Selection removed;
    private final WholeFiles wholeFiles;

    /**
     * @param parts each stream must be closed
     */
    record Selection(long rows, Supplier<Stream<Marks.Marked>> parts)
    {
        static final Selection NONE = new Selection(0, Stream::empty);

        static Selection of(Marks marks, Scope scope)
        {
            return new Selection(marks.rowCount(), () -> marks.in(scope));
        }
    }

    /**
     * The parts that are files of which every row is added.
     *
     * @param paths as the incoming side logs them
     */
    record WholeFiles(BitSet parts, FileKeySet paths, long rows)
    {
        static WholeFiles none()
        {
            return new WholeFiles(new BitSet(), new FileKeySet(), 0);
        }

        static WholeFiles of(Stream<Marks.Marked> files)
        {
            BitSet parts = new BitSet();
            FileKeySet paths = new FileKeySet();
            LongAdder rows = new LongAdder();
            files.forEach(marked -> {
                parts.set(marked.part().number());
                paths.add(FileKey.ofText(marked.part().rows().file().path()));
                rows.add(marked.positions().getLongCardinality());
            });
            return new WholeFiles(parts, paths, rows.sum());
        }
    }

    RowEdits(Selection added, Selection removed, WholeFiles wholeFiles)
    {
        this.added = added;
        this.removed = removed;
        this.wholeFiles = wholeFiles;
    }

    public boolean adds()
    {
        return added.rows() > 0;
    }

    public boolean removes()
    {
        return removed.rows() > 0;
    }

    public boolean addsWholeFiles()
    {
        return !wholeFiles.paths().isEmpty();
    }

    /**
     * @param file of the incoming side
     */
    public boolean addsWhole(AddFile file)
    {
        return wholeFiles.paths().contains(FileKey.ofText(file.path()));
    }

    /**
     * For when those files get to the target in another way.
     */
    public RowEdits withoutWholeFiles()
    {
        Supplier<Stream<Marks.Marked>> rest = () -> added.parts().get().filter(marked -> !wholeFiles.parts().get(marked.part().number()));
        return new RowEdits(new Selection(added.rows() - wholeFiles.rows(), rest), removed, WholeFiles.none());
    }

    Selection added()
    {
        return added;
    }

    Selection removed()
    {
        return removed;
    }
}
