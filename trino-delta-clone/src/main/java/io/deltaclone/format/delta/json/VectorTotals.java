package io.deltaclone.format.delta.json;

import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;

/**
 * The number of some files' deletion vectors, and of the rows that they mark.
 */
public record VectorTotals(long vectors, long deletedRows)
{
    public static final VectorTotals NONE = new VectorTotals(0, 0);

    /**
     * Counts an add's vector in, and a remove's out.
     */
    public VectorTotals after(FileAction action)
    {
        if (action.deletionVector().isEmpty()) {
            return this;
        }
        int sign = action instanceof AddFile ? 1 : -1;
        return new VectorTotals(vectors + sign, deletedRows + sign * action.deletionVector().get().cardinality());
    }

    public VectorTotals plus(VectorTotals other)
    {
        return new VectorTotals(vectors + other.vectors, deletedRows + other.deletedRows);
    }
}
