package io.deltaclone.write.merge;

import io.deltaclone.scan.skipping.DataFile;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The positions of the rows that a statement takes out of one file.
 */
public record RemovedRows(DataFile file, Roaring64NavigableMap deleted, Roaring64NavigableMap updated)
{
    static RemovedRows none(DataFile file)
    {
        return new RemovedRows(file, new Roaring64NavigableMap(), new Roaring64NavigableMap());
    }

    public static RemovedRows deleted(DataFile file, Roaring64NavigableMap positions)
    {
        return new RemovedRows(file, positions, new Roaring64NavigableMap());
    }

    long count()
    {
        return deleted.getLongCardinality() + updated.getLongCardinality();
    }
}
