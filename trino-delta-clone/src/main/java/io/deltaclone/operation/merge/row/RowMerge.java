package io.deltaclone.operation.merge.row;

import io.deltaclone.operation.merge.side.Role;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.operation.merge.side.Winner;
import io.deltaclone.scan.skipping.FileSkipper;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.connector.SourcePage;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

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
    private final List<Marks.Marked> added;
    private final Set<Integer> wholeFiles;

    /**
     * @param definition the merged one, which the files of all three sides fit
     * @param key the channels of the row key; none to merge without one
     * @param mostShown how many conflicts to keep the rows of
     */
    public record Request(Sides sides, TableDefinition definition, List<Integer> key, Winner winner, long mostShown) {}

    private RowMerge(
            RowReader reader,
            Request request,
            Scope scope,
            Verdict verdict,
            boolean plain,
            List<Marks.Marked> added,
            Set<Integer> wholeFiles)
    {
        this.reader = reader;
        this.request = request;
        this.scope = scope;
        this.verdict = verdict;
        this.plain = plain;
        this.added = added;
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
            List<Marks.Marked> added = verdict.added().in(scope);
            Set<Integer> wholeFiles = added.stream()
                    .filter(marked -> !marked.part().roles().contains(Role.TARGET) && matching.isWholeNewFile(marked))
                    .map(marked -> marked.part().number())
                    .collect(toImmutableSet());
            return new RowMerge(reader, request, scope, verdict, narrow, added, wholeFiles);
        }
    }

    private Predicate<AddFile> mayHoldShownRows()
    {
        ValueRanges ranges = new ValueRanges(request.definition());
        for (Marks.Marked marked : verdict.shown().in(scope)) {
            try (Stream<Page> pages = reader.pages(marked, request.definition(), List.of())) {
                pages.forEach(ranges::add);
            }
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
        return new Conflicts(reader, request, verdict.shown().in(scope), verdict.conflicts().get(), verdict.duplicates().get());
    }

    public RowEdits edits()
    {
        return new RowEdits(added, verdict.removed().in(scope), wholeFiles);
    }

    /**
     * Gives the incoming rows that the target is to gain. Several threads call the consumer.
     */
    public void forEachGainedPage(Consumer<Page> consumer)
    {
        reader.forEachPage(added.stream().map(Marks.Marked::part), request.definition(), (part, page) ->
                select(page, verdict.added().of(part)::contains, consumer));
    }

    /**
     * Gives the target's rows that are to stay, but for those in files that the incoming side has too. Several threads call the consumer.
     */
    public void forEachKeptPage(Consumer<Page> consumer)
    {
        Stream<Part> parts = scope.parts().filter(part -> part.roles().contains(Role.TARGET) && !part.roles().contains(Role.INCOMING));
        reader.forEachPage(parts, request.definition(), (part, page) -> {
            Roaring64NavigableMap removed = verdict.removed().of(part);
            select(page, position -> !removed.contains(position), consumer);
        });
    }

    private static void select(SourcePage page, LongPredicate positions, Consumer<Page> consumer)
    {
        Optional.of(RowReader.select(page, positions)).filter(rows -> rows.getPositionCount() > 0).ifPresent(consumer);
    }
}
