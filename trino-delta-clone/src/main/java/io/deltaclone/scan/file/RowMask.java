package io.deltaclone.scan.file;

import io.trino.spi.connector.SourcePage;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Takes rows out of the pages of one file, which must come in order.
 */
final class RowMask
{
    private final LongIterator marks;
    private final boolean keepMarked;
    private final long retainedBytes;
    private long nextMark = -1;

    private RowMask(Roaring64NavigableMap marked, boolean keepMarked)
    {
        this.marks = marked.getLongIterator();
        this.keepMarked = keepMarked;
        this.retainedBytes = marked.getLongSizeInBytes();
    }

    static RowMask without(Roaring64NavigableMap rows)
    {
        return new RowMask(rows, false);
    }

    static RowMask only(Roaring64NavigableMap rows)
    {
        return new RowMask(rows, true);
    }

    long retainedBytes()
    {
        return retainedBytes;
    }

    /**
     * @param firstRow the position in the file of the first of the page's consecutive rows
     */
    void apply(SourcePage page, long firstRow)
    {
        int count = page.getPositionCount();
        while (nextMark < firstRow) {
            advance();
        }
        if (!keepMarked && nextMark >= firstRow + count) {
            return;
        }
        int[] kept = new int[count];
        int size = 0;
        for (int position = 0; position < count; position++) {
            boolean marked = nextMark == firstRow + position;
            if (marked) {
                advance();
            }
            if (marked == keepMarked) {
                kept[size++] = position;
            }
        }
        page.selectPositions(kept, 0, size);
    }

    private void advance()
    {
        nextMark = marks.hasNext() ? marks.next() : Long.MAX_VALUE;
    }
}
