package io.deltaclone.format.parquet.plain;

import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;

/**
 * A page's definition or repetition levels, run-length encoded. A level must fit a byte, which the limit on a schema's depth ensures.
 */
final class LevelRuns
{
    private final DynamicSliceOutput runs = new DynamicSliceOutput(16).appendInt(0);
    private int level;
    private int length;

    void add(int nextLevel, int count)
    {
        if (nextLevel != level) {
            endRun();
            level = nextLevel;
        }
        length += count;
    }

    /**
     * The runs behind their length in bytes, as a page holds them. Starts anew.
     */
    Slice finish()
    {
        endRun();
        Slice encoded = runs.copySlice();
        encoded.setInt(0, encoded.length() - Integer.BYTES);
        runs.reset(Integer.BYTES);
        return encoded;
    }

    private void endRun()
    {
        if (length == 0) {
            return;
        }
        // A varint, whose lowest bit would mark bit-packed levels
        int header = length << 1;
        for (; header > 0x7F; header >>>= 7) {
            runs.writeByte(header | 0x80);
        }
        runs.writeByte(header);
        runs.writeByte(level);
        length = 0;
    }
}
