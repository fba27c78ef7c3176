package io.deltaclone.operation.merge.row;

import io.deltaclone.operation.merge.side.Winner;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.stream.Collectors.groupingBy;

/**
 * The rule of a merge. Without a key, the target gains and loses as many copies of each row as the incoming side has, and conflicts if
 * it has too few to lose. With one, it takes the incoming rows of each key that it has left alone, and conflicts where it has taken a key
 * to another end.
 *
 * @param seesWholeKeys false in a narrow scope, where anything but the plainest change of a key counts as a conflict
 * @param mostShown of each kind of obstacle
 */
record Judge(boolean byKey, boolean seesWholeKeys, Winner winner, long mostShown, Verdict verdict)
{
    /**
     * @param rows with each row, all others of its key
     */
    void judge(Collection<Tally> rows)
    {
        Stream<Tally> changed = rows.stream().filter(row -> row.change() != 0);
        if (!byKey) {
            changed.forEach(this::judgeRow);
            return;
        }
        Set<Tally.Digest> keys = changed.map(Tally::key).collect(toImmutableSet());
        rows.stream().filter(row -> keys.contains(row.key())).collect(groupingBy(Tally::key)).values()
                .forEach(seesWholeKeys ? this::judgeKey : this::judgePlainChange);
    }

    private void judgeRow(Tally row)
    {
        if (row.target() + row.change() >= 0) {
            row.edit(row.change());
        }
        else {
            stop(List.of(row), verdict.conflicts());
        }
    }

    // The target has just the row that the incoming side has lost, if any, and the incoming side has one in its place, or none.
    private void judgePlainChange(List<Tally> rows)
    {
        if (rows.stream().allMatch(row -> row.target() == Math.max(0, -row.change())) && atMostOne(rows, Tally::incoming)) {
            rows.forEach(row -> row.edit(row.change()));
        }
        else {
            verdict.conflicts().incrementAndGet();
        }
    }

    private void judgeKey(List<Tally> rows)
    {
        if (rows.stream().allMatch(row -> row.target() == row.incoming())) {
            return;
        }
        boolean untouched = rows.stream().allMatch(row -> row.target() == row.base());
        if (!atMostOne(rows, Tally::incoming) || !(untouched || (atMostOne(rows, Tally::base) && atMostOne(rows, Tally::target)))) {
            stop(rows, verdict.duplicates());
        }
        else if (untouched || winner == Winner.INCOMING) {
            rows.forEach(row -> row.edit(row.incoming() - row.target()));
        }
        else if (winner == Winner.NEITHER) {
            stop(rows, verdict.conflicts());
        }
    }

    private void stop(List<Tally> rows, AtomicLong count)
    {
        if (count.incrementAndGet() <= mostShown) {
            rows.forEach(Tally::show);
        }
    }

    private static boolean atMostOne(List<Tally> rows, ToLongFunction<Tally> copies)
    {
        return rows.stream().mapToLong(copies).sum() <= 1;
    }
}
