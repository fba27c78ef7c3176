package io.deltaclone.operation.merge.row;

import io.deltaclone.job.work.Site;
import io.deltaclone.scan.diff.ChangedRows;
import io.deltaclone.scan.file.FilePageSource;
import io.deltaclone.scan.file.FileScan;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.BigintType.BIGINT;

/**
 * All that a node needs to read a {@link Part}. A page has the definition's columns, and then each row's position in its file.
 *
 * @param keeper the folder of the table that may have copies of files that are gone
 */
public record PartSource(Storage storage, TableDefinition definition, ChangedRows rows, StoragePath keeper, Storage keeperStorage)
{
    void forEachPage(Site site, long start, long length, Consumer<SourcePage> consumer)
    {
        try (FilePageSource pages = open(site, start, length)) {
            for (SourcePage page = next(site, pages); page != null; page = next(site, pages)) {
                consumer.accept(page);
            }
        }
    }

    /**
     * The rows at some positions, with just the definition's columns. The stream must be closed.
     */
    Stream<Page> pages(Site site, Roaring64NavigableMap positions)
    {
        FilePageSource pages = open(site, 0, Long.MAX_VALUE);
        return Stream.generate(() -> Optional.ofNullable(next(site, pages)))
                .takeWhile(Optional::isPresent)
                .map(page -> select(page.orElseThrow(), positions::contains))
                .filter(page -> page.getPositionCount() > 0)
                .onClose(pages::close);
    }

    /**
     * The rows at some positions in the file, without the column that gives the positions.
     */
    static Page select(SourcePage page, LongPredicate positions)
    {
        int columns = page.getChannelCount() - 1;
        Block inFile = page.getBlock(columns);
        return keep(page, row -> positions.test(BIGINT.getLong(inFile, row)))
                ? page.getColumns(IntStream.range(0, columns).toArray())
                : new Page(0);
    }

    /**
     * Drops the other rows, so that columns which have not been loaded yet need not decode them.
     *
     * @return false, with the page as it was, if no row is wanted
     */
    static boolean keep(SourcePage page, IntPredicate wanted)
    {
        int[] rows = IntStream.range(0, page.getPositionCount()).filter(wanted).toArray();
        if (rows.length > 0 && rows.length < page.getPositionCount()) {
            page.selectPositions(rows, 0, rows.length);
        }
        return rows.length > 0;
    }

    private static @Nullable SourcePage next(Site site, FilePageSource pages)
    {
        site.checkCancelled().run();
        return pages.getNextSourcePage();
    }

    private FilePageSource open(Site site, long start, long length)
    {
        List<Column> columns = Stream.concat(definition.schema().fields().stream().map(Column::of), Stream.of(Column.ROW_INDEX)).toList();
        return rows.openOrCopies(keeper, () -> keeperStorage, found -> site.reader().open(
                site.session(),
                storage,
                new FileScan(
                        found.root(), definition, found.file(), columns, start, length, TupleDomain.all(), found.only(), Optional.empty()),
                newSimpleAggregatedMemoryContext()));
    }
}
