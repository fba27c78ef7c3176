package io.deltaclone.operation.merge.row;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.TrinoTypes;
import io.trino.spi.Page;

import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_DUPLICATE_KEY;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * The rows that stop a merge.
 */
public final class Conflicts
{
    private static final int MOST_ROWS_IN_MESSAGE = 12;
    private static final int MOST_COLUMNS_IN_MESSAGE = 12;
    private static final int MOST_CHARACTERS_IN_VALUE = 40;

    private final RowReader reader;
    private final RowMerge.Request request;
    private final Supplier<Stream<Marks.Marked>> shown;
    private final long conflicts;
    private final long duplicates;

    /**
     * @param side the label of the side that has the row
     */
    public record Row(String side, Page page, int position) {}

    Conflicts(RowReader reader, RowMerge.Request request, Supplier<Stream<Marks.Marked>> shown, long conflicts, long duplicates)
    {
        this.reader = reader;
        this.request = request;
        this.shown = shown;
        this.conflicts = conflicts;
        this.duplicates = duplicates;
    }

    public void checkNone()
    {
        Wording wording = request.sides().wording();
        String key = request.key().stream().map(channel -> fields().get(channel).name()).collect(joining(", "));
        if (duplicates > 0) {
            throw wording.refusal(DELTA_CLONE_DUPLICATE_KEY, ("the row_key (%s) is not unique: several rows have the same one, for %s. "
                    + "Nothing was changed. Set a row_key that tells the rows apart, or none")
                    .formatted(key, count(duplicates, "changed key")), this::examples);
        }
        if (conflicts > 0) {
            throw wording.refusal(wording.conflictCode(), "%s and %s have both changed or deleted %s. Nothing was changed. %s".formatted(
                    wording.incoming(),
                    wording.target(),
                    key.isEmpty() ? count(conflicts, "row") : count(conflicts, "key") + " (" + key + ")",
                    wording.rowRemedy()), this::examples);
        }
    }

    /**
     * Reads a page at a time. The stream must be closed.
     */
    public Stream<Row> rows(TableDefinition columns)
    {
        try (Stream<Marks.Marked> parts = shown.get()) {
            if (!parts.allMatch(marked -> marked.part().side().fits(columns))) {
                Wording wording = request.sides().wording();
                throw wording.conflict("the rows of %s do not fit the column types of %s".formatted(wording.target(), wording.incoming()));
            }
        }
        Stream<Marks.Marked> parts = shown.get();
        AtomicReference<Stream<Page>> open = new AtomicReference<>(Stream.empty());
        Runnable closeFile = () -> requireNonNull(open.get()).close();
        // An iterator over Stream.flatMap would hold all the rows of a file at once
        Iterator<Row> rows = Iterators.concat(Iterators.transform(parts.iterator(), marked -> {
            closeFile.run();
            Stream<Page> pages = reader.pages(marked, columns);
            open.set(pages);
            return Iterators.concat(Iterators.transform(pages.iterator(), page -> rows(marked.part(), page).iterator()));
        }));
        return Streams.stream(rows).onClose(closeFile).onClose(parts::close);
    }

    private Stream<Row> rows(Part part, Page page)
    {
        return IntStream.range(0, page.getPositionCount()).boxed().flatMap(position ->
                part.roles().stream().map(role -> new Row(request.sides().side(role).label(), page, position)));
    }

    private String examples()
    {
        try (Stream<Row> rows = rows(request.definition())) {
            return rows.limit(MOST_ROWS_IN_MESSAGE)
                    .sorted(Comparator.comparing((Row row) -> values(row, request.key().stream())).thenComparing(Row::side))
                    .map(row -> row.side() + " (" + values(row, Stream.concat(request.key().stream(), allChannels()).distinct()) + ")")
                    .collect(joining("; ", "Among the rows: ", ""));
        }
    }

    private String values(Row row, Stream<Integer> channels)
    {
        return channels.limit(MOST_COLUMNS_IN_MESSAGE).map(channel -> {
            DeltaField field = fields().get(channel);
            Object value = TrinoTypes.toTrino(field.type()).getObjectValue(row.page().getBlock(channel), row.position());
            return field.name() + " = " + Ascii.truncate(String.valueOf(value), MOST_CHARACTERS_IN_VALUE, "...");
        }).collect(joining(", "));
    }

    private Stream<Integer> allChannels()
    {
        return IntStream.range(0, fields().size()).boxed();
    }

    private List<DeltaField> fields()
    {
        return request.definition().schema().fields();
    }

    private static String count(long number, String noun)
    {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
