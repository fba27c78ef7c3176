package io.deltaclone.operation.merge.row;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.work.Runner;
import io.deltaclone.job.work.Site;
import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.scan.FileSplit;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileQuery;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SourcePage;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads the parts of one merge, on this node or through a runner.
 *
 * @param keeper the table that may have copies of files that are gone
 */
public record RowReader(Site site, Runner runner, FileWork work, Function<DataFile, List<FileSplit>> cutter, Snapshot keeper)
{
    // Thousands of parts are held at a time, and each would have a definition of its own
    private static final Interner<TableDefinition> DEFINITIONS = Interners.newWeakInterner();

    private record Piece(Part part, FileSplit split) {}

    public ConnectorSession session()
    {
        return site.session();
    }

    Runnable checkCancelled()
    {
        return site.checkCancelled();
    }

    /**
     * Closes the stream.
     */
    void digest(Digesting digesting, Stream<Part> parts, TableDefinition definition, BiConsumer<Part, byte[]> consumer)
    {
        try (parts) {
            runner.run(
                    digesting,
                    parts.flatMap(part -> cutter.apply(part.rows().file()).stream().map(split -> new Piece(part, split))),
                    piece -> new Digesting.Range(source(piece.part(), definition), piece.split().start(), piece.split().length()),
                    (piece, digests) -> consumer.accept(piece.part(), digests));
        }
    }

    /**
     * Gives all rows of a side, with those columns. Several threads call the consumer.
     */
    public void forEachRow(Side side, TableDefinition definition, Consumer<Page> consumer)
    {
        forEachPage(
                side.table().files(FileQuery.WITHOUT_STATS),
                add -> Part.alone(side, DataFile.of(add)),
                definition,
                (_, page) -> consumer.accept(PartSource.select(page, _ -> true)));
    }

    /**
     * Reads in parallel on this node, and closes the stream.
     */
    <T> void forEachPage(Stream<T> items, Function<T, Part> toPart, TableDefinition definition, BiConsumer<T, SourcePage> consumer)
    {
        try (items) {
            Stream<Runnable> reads = items.flatMap(item -> {
                PartSource source = source(toPart.apply(item), definition);
                return cutter.apply(source.rows().file()).stream()
                        .map(split -> () -> source.forEachPage(site, split.start(), split.length(), page -> consumer.accept(item, page)));
            });
            work.compute(reads, checkCancelled(), Runnable::run);
        }
    }

    /**
     * The stream must be closed.
     */
    Stream<Page> pages(Marks.Marked marked, TableDefinition definition)
    {
        return source(marked.part(), definition).pages(site, marked.positions());
    }

    PartSource source(Part part, TableDefinition wanted)
    {
        TableDefinition definition = DEFINITIONS.intern(part.side().readAs(wanted));
        return new PartSource(part.side().table().storage(), definition, part.rows(), keeper.root(), keeper.storage());
    }
}
