package io.deltaclone.operation.merge.row;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.scan.FileSplit;
import io.deltaclone.scan.file.FilePageSource;
import io.deltaclone.scan.file.FileReader;
import io.deltaclone.scan.file.FileScan;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.BigintType.BIGINT;

/**
 * Reads the parts of one merge on this node.
 *
 * @param keeper the table that may have copies of files that are gone
 */
public record RowReader(
        ConnectorSession session,
        FileReader files,
        FileWork work,
        Function<DataFile, List<FileSplit>> cutter,
        Snapshot keeper,
        Runnable checkCancelled)
{
    /**
     * Reads in parallel. A page has the definition's columns, and then each row's position in its file.
     */
    void forEachPage(Stream<Part> parts, TableDefinition definition, BiConsumer<Part, SourcePage> consumer)
    {
        try (parts) {
            Stream<Runnable> reads = parts.flatMap(part -> cutter.apply(part.rows().file()).stream().map(split -> () -> {
                try (FilePageSource pages = open(part, definition, List.of(Column.ROW_INDEX), split.start(), split.length())) {
                    for (SourcePage page = next(pages); page != null; page = next(pages)) {
                        consumer.accept(part, page);
                    }
                }
            }));
            work.compute(reads, checkCancelled, Runnable::run);
        }
    }

    /**
     * The marked rows, with the definition's columns and then the extra ones. The stream must be closed.
     */
    Stream<Page> pages(Marks.Marked marked, TableDefinition definition, List<Column> extra)
    {
        List<Column> hidden = Stream.concat(extra.stream(), Stream.of(Column.ROW_INDEX)).toList();
        FilePageSource pages = open(marked.part(), definition, hidden, 0, Long.MAX_VALUE);
        return Stream.generate(() -> Optional.ofNullable(next(pages)))
                .takeWhile(Optional::isPresent)
                .map(page -> select(page.orElseThrow(), marked.positions()::contains))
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

    private @Nullable SourcePage next(FilePageSource pages)
    {
        checkCancelled.run();
        return pages.getNextSourcePage();
    }

    private FilePageSource open(Part part, TableDefinition wanted, List<Column> hidden, long start, long length)
    {
        TableDefinition definition = part.side().readAs(wanted);
        List<Column> columns = Stream.concat(definition.schema().fields().stream().map(Column::of), hidden.stream()).toList();
        Storage storage = part.side().table().storage();
        return part.rows().openOrCopies(keeper.root(), keeper::storage, rows -> files.open(
                session,
                storage,
                new FileScan(
                        rows.root(), definition, rows.file(), columns, start, length, TupleDomain.all(), rows.only(), Optional.empty()),
                newSimpleAggregatedMemoryContext()));
    }
}
