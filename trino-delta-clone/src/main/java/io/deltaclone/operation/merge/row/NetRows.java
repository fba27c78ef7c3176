package io.deltaclone.operation.merge.row;

import io.deltaclone.operation.merge.side.Side;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.table.definition.TableDefinition;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

import static java.util.function.Function.identity;

/**
 * How many rows one version has that another lacks, and the reverse, with duplicates counted.
 */
public record NetRows(long added, long removed)
{
    public static final NetRows NONE = new NetRows(0, 0);

    /**
     * From the base to the incoming side.
     */
    public static NetRows of(RowReader reader, Sides sides, TableDefinition definition)
    {
        try (Matching matching = new Matching(reader, Scope.narrow(sides), definition, List.of(), sides.wording())) {
            return matching.readChanges();
        }
    }

    /**
     * Reads only the files whose statistics don't tell.
     */
    public static long count(RowReader reader, Side side)
    {
        LongAdder rows = new LongAdder();
        Stream<Part> uncounted = side.table().files().map(DataFile::of)
                .mapMulti((file, parts) -> file.liveRows().ifPresentOrElse(rows::add, () -> parts.accept(Part.alone(side, file))));
        reader.forEachPage(uncounted, identity(), side.definition(), (_, page) -> rows.add(page.getPositionCount()));
        return rows.sum();
    }
}
