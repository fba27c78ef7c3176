package io.deltaclone.table.file;

import io.deltaclone.table.action.AddFile;

import java.util.LongSummaryStatistics;
import java.util.stream.Stream;

/**
 * The number and size of some data files.
 */
public record FileTotals(long files, long bytes)
{
    public static final FileTotals NONE = new FileTotals(0, 0);

    public static FileTotals of(Stream<AddFile> files)
    {
        LongSummaryStatistics sizes = files.mapToLong(AddFile::size).summaryStatistics();
        return new FileTotals(sizes.getCount(), sizes.getSum());
    }

    public FileTotals plusFile(long size)
    {
        return new FileTotals(files + 1, bytes + size);
    }

    public FileTotals plus(FileTotals other)
    {
        return new FileTotals(files + other.files, bytes + other.bytes);
    }

    public FileTotals minus(FileTotals other)
    {
        return new FileTotals(files - other.files, bytes - other.bytes);
    }
}
