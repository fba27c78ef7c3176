package io.deltaclone.format.delta.json;

import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileTotals;

import java.util.Optional;

/**
 * What a checksum file says of a version's live files.
 *
 * @param vectors optional in the file
 */
public record LiveTotals(FileTotals files, Optional<VectorTotals> vectors)
{
    public static final LiveTotals NONE = new LiveTotals(FileTotals.NONE, Optional.of(VectorTotals.NONE));

    /**
     * Counts files without making an object for each.
     */
    public static final class Counter
    {
        private long files;
        private long bytes;
        private VectorTotals vectors = VectorTotals.NONE;

        public void count(AddFile add)
        {
            files++;
            bytes += add.size();
            vectors = vectors.after(add);
        }

        public LiveTotals totals()
        {
            return new LiveTotals(new FileTotals(files, bytes), Optional.of(vectors));
        }
    }

    public boolean agreesWith(LiveTotals other)
    {
        return files.equals(other.files) && (vectors.isEmpty() || other.vectors.isEmpty() || vectors.equals(other.vectors));
    }

    @Override
    public String toString()
    {
        return "%s files of %s bytes".formatted(files.files(), files.bytes()) + vectors.map(known -> " with %s deleted rows".formatted(known.deletedRows())).orElse("");
    }
}
