package io.deltaclone.operation.merge.row;

import io.deltaclone.operation.merge.side.Role;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.scan.skipping.FileSkipper;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.connector.SourcePage;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The outcome of merging three sides row by row. Nothing has been written.
 */
public final class RowMerge
{
    private final RowReader reader;
    private final Request request;
    private final Scope scope;
    private final Verdict verdict;
    private final boolean plain;
    private final RowEdits.WholeFiles wholeFiles;

    /**
     * @param definition the merged one, which the files of all three sides fit
     * @param key the channels of the row key; none to merge without one
     * @param mostShown how many conflicts to keep the rows of
     */
    public record Request(Sides sides, TableDefinition definition, List<Integer> key, Winner winner, long mostShown) {}

    private RowMerge(RowReader reader, Request request, Scope scope, Verdict verdict, boolean plain, RowEdits.WholeFiles wholeFiles)
    {
        this.reader = reader;
        this.request = request;
        this.scope = scope;
        this.verdict = verdict;
        this.plain = plain;
        this.wholeFiles = wholeFiles;
    }

    public static RowMerge of(RowReader reader, Request request)
    {
        Scope narrow = Scope.narrow(request.sides());
        RowMerge first = judge(reader, request, narrow, true);
        if (first.verdict.isClean()) {
            return first;
        }
        // Without a key, a row that is missing may have a twin in a file that nobody has touched
        Optional<Predicate<AddFile>> twins = Optional.of(first).filter(_ -> request.key().isEmpty()).map(RowMerge::mayHoldShownRows);
        return judge(reader, request, narrow.widen(twins), false);
    }

    private static RowMerge judge(RowReader reader, Request request, Scope scope, boolean narrow)
    {
        Verdict verdict = Verdict.empty();
        try (Matching matching = new Matching(reader, scope, request.definition(), request.key(), request.sides().wording())) {
            long mostShown = narrow ? Long.MAX_VALUE : request.mostShown();
            matching.submitTo(new Judge(!request.key().isEmpty(), !narrow, request.winner(), mostShown, verdict));
            try (Stream<Marks.Marked> added = verdict.added().in(scope)) {
                return new RowMerge(reader, request, scope, verdict, narrow, RowEdits.WholeFiles.of(
                        added.filter(marked -> !marked.part().roles().contains(Role.TARGET) && matching.isWholeNewFile(marked))));
            }
        }
    }

    private Predicate<AddFile> mayHoldShownRows()
    {
        ValueRanges ranges = new ValueRanges(request.definition());
        try (Stream<Marks.Marked> shown = verdict.shown().in(scope);
                Stream<Page> pages = shown.flatMap(marked -> reader.pages(marked, request.definition()))) {
            pages.forEach(ranges::add);
        }
        return new FileSkipper(request.sides().target().root(), request.definition(), ranges.toDomain())::matches;
    }

    /**
     * Whether the target simply gains and loses the same rows as the incoming side has.
     */
    public boolean isPlain()
    {
        return plain;
    }

    public Conflicts conflicts()
    {
        return new Conflicts(reader, request, () -> verdict.shown().in(scope), verdict.conflicts().get(), verdict.duplicates().get());
    }

    public RowEdits edits()
    {
        return new RowEdits(RowEdits.Selection.of(verdict.added(), scope), RowEdits.Selection.of(verdict.removed(), scope), wholeFiles);
    }

    /**
     * Gives the incoming rows that the target is to gain. Several threads call the consumer.
     */
    public void forEachGainedPage(Consumer<Page> consumer)
    {
        reader.forEachPage(verdict.added().in(scope), Marks.Marked::part, request.definition(), (added, page) ->
                select(page, added.positions()::contains, consumer));
    }

    /**
     * Gives the target's rows that are to stay, but for those in files that the incoming side has too. Several threads call the consumer.
     */
    public void forEachKeptPage(Consumer<Page> consumer)
    {
        Stream<Part> parts = scope.parts().filter(part -> part.roles().contains(Role.TARGET) && !part.roles().contains(Role.INCOMING));
        reader.forEachPage(verdict.removed().on(parts), Marks.Marked::part, request.definition(), (removed, page) ->
                select(page, position -> !removed.positions().contains(position), consumer));
    }

    private static void select(SourcePage page, LongPredicate positions, Consumer<Page> consumer)
    {
        Optional.of(PartSource.select(page, positions)).filter(rows -> rows.getPositionCount() > 0).ifPresent(consumer);
    }
}
