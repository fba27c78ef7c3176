package io.deltaclone.format.parquet;

import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexStore;
import org.jspecify.annotations.Nullable;

import java.util.List;

import static com.google.common.base.Preconditions.checkArgument;

/**
 * A row group's page index, which throws where it contradicts the footer. That happens while a read is planned and can still do
 * without the index; later, a wrong one would fail the read halfway or lose rows.
 */
record CheckedPageIndex(ColumnIndexStore stored, BlockMetadata rowGroup)
        implements ColumnIndexStore
{
    @Override
    public @Nullable ColumnIndex getColumnIndex(ColumnPath column)
    {
        ColumnIndex index = stored.getColumnIndex(column);
        if (index == null) {
            return null;
        }
        List<Boolean> nullPages = index.getNullPages();
        List<Long> nullCounts = index.getNullCounts();
        checkArgument(nullPages.size() == getOffsetIndex(column).getPageCount(), "the indexes of %s differ in length", column);
        for (int page = 0; nullCounts != null && page < nullPages.size(); page++) {
            checkArgument(nullCounts.get(page) >= (nullPages.get(page) ? 1 : 0), "a page of %s has a wrong null count", column);
        }
        Statistics<?> whole = chunk(column).getStatistics();
        checkArgument(nullPages.contains(false) || !whole.hasNonNullValue(), "the index of %s shows none of its values", column);
        checkArgument(
                nullCounts == null || !whole.isNumNullsSet() || nullCounts.stream().mapToLong(Long::longValue).sum() == whole.getNumNulls(),
                "the null counts of %s don't add up",
                column);
        return index;
    }

    @Override
    public OffsetIndex getOffsetIndex(ColumnPath column)
    {
        OffsetIndex index = stored.getOffsetIndex(column);
        checkArgument(index != null && index.getPageCount() > 0 && index.getFirstRowIndex(0) == 0, "%s has no first page", column);
        ColumnChunkMetadata chunk = chunk(column);
        checkArgument(index.getOffset(0) >= chunk.getStartingPos(), "the pages of %s start before it", column);
        for (int page = 0; page < index.getPageCount(); page++) {
            long next = page + 1 < index.getPageCount() ? index.getOffset(page + 1) : chunk.getStartingPos() + chunk.getTotalSize();
            checkArgument(index.getOffset(page) + index.getCompressedPageSize(page) == next, "the pages of %s don't adjoin", column);
            long lastRow = index.getLastRowIndex(page, rowGroup.rowCount());
            checkArgument(index.getFirstRowIndex(page) <= lastRow, "the pages of %s are out of order", column);
        }
        return index;
    }

    private ColumnChunkMetadata chunk(ColumnPath column)
    {
        return rowGroup.columns().stream().filter(chunk -> chunk.getPath().equals(column)).findFirst().orElseThrow();
    }
}
