package io.deltaclone.operation.merge.row;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import io.deltaclone.operation.merge.side.Role;
import io.deltaclone.operation.merge.side.Wording;
import io.deltaclone.table.definition.TableDefinition;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_DUPLICATE_KEY;
import static java.util.Objects.requireNonNull;

/**
 * Finds equal rows, and rows with equal keys, in the parts of one scope.
 */
final class Matching
        implements AutoCloseable
{
    private static final int PROBED_COLUMNS = 2;
    private static final long SPARE_ROWS_IN_CHAPTER = 500_000;

    private final RowReader reader;
    private final Scope scope;
    private final TableDefinition definition;
    private final List<Integer> key;
    private final Wording wording;
    private final Ledger ledger;
    // Has a bit set for the key of each changed row
    private final BitSet changedKeys = new BitSet();
    private final Digests.Seeds seeds = Digests.Seeds.random();
    // By part
    private long[] incomingRows = new long[0];

    /**
     * @param key the channels of the row key; none to match whole rows
     */
    Matching(RowReader reader, Scope scope, TableDefinition definition, List<Integer> key, Wording wording)
    {
        this.reader = reader;
        this.scope = scope;
        this.definition = definition;
        this.key = key;
        this.wording = wording;
        this.ledger = new Ledger(!key.isEmpty());
    }

    NetRows readChanges()
    {
        read(true);
        LongAdder added = new LongAdder();
        LongAdder removed = new LongAdder();
        forEachChapter((_, rows) -> {
            synchronized (changedKeys) {
                rows.values().stream().filter(row -> row.change() != 0).forEach(row -> {
                    changedKeys.set(Digesting.bit(row.key().low()));
                    (row.change() > 0 ? added : removed).add(Math.abs(row.change()));
                });
            }
        });
        return new NetRows(added.sum(), removed.sum());
    }

    void submitTo(Judge judge)
    {
        if (readChanges().equals(NetRows.NONE)) {
            return;
        }
        read(false);
        forEachChapter((chapter, rows) -> {
            judge.judge(rows.values());
            ledger.read(chapter, line -> requireNonNull(rows.get(Tally.Digest.ofRow(line))).mark(line, judge.verdict()));
        });
    }

    /**
     * Whether these are all the rows of a file that the base lacks.
     */
    boolean isWholeNewFile(Marks.Marked marked)
    {
        return marked.part().rows().only().isEmpty()
                && marked.part().number() < incomingRows.length
                && marked.positions().getLongCardinality() == incomingRows[marked.part().number()];
    }

    private void read(boolean changes)
    {
        Optional<byte[]> wanted = changes ? Optional.empty() : Optional.of(changedKeys.toByteArray());
        Digesting digesting = new Digesting(definition, probedChannels(), seeds, wanted);
        reader.digest(digesting, scope.parts().filter(part -> part.isChange() == changes), definition, (part, digests) -> {
            if (changes && part.roles().contains(Role.INCOMING)) {
                countIncoming(part.number(), digests.length / Digesting.ROW_BYTES);
            }
            ledger.add(part, digests);
        });
    }

    private synchronized void countIncoming(int part, int rows)
    {
        incomingRows = Longs.ensureCapacity(incomingRows, part + 1, part);
        incomingRows[part] += rows;
    }

    // Without a key, a table's first columns are the likeliest to rule out a row before the others are decoded.
    private int[] probedChannels()
    {
        Stream<Integer> first = definition.dataFields().stream().limit(PROBED_COLUMNS).map(definition.schema().fields()::indexOf);
        return (key.isEmpty() ? first : key.stream()).mapToInt(Integer::intValue).toArray();
    }

    private void forEachChapter(BiConsumer<Integer, Map<Tally.Digest, Tally>> action)
    {
        long mostRows = SPARE_ROWS_IN_CHAPTER + 2 * ledger.lines() / Ledger.CHAPTERS;
        reader.work().compute(Lists.partition(ledger.chapters(), 32).stream(), reader.checkCancelled(), chapters -> {
            for (int chapter : chapters) {
                reader.checkCancelled().run();
                action.accept(chapter, tally(chapter, mostRows));
            }
        });
    }

    private Map<Tally.Digest, Tally> tally(int chapter, long mostRows)
    {
        Map<Tally.Digest, Tally> rows = new HashMap<>();
        ledger.read(chapter, line -> {
            rows.computeIfAbsent(Tally.Digest.ofRow(line), _ -> new Tally(line)).count(line);
            // Digests spread evenly, so only a key that very many rows share can fill a chapter like this
            if (rows.size() > mostRows) {
                throw wording.refusal(DELTA_CLONE_DUPLICATE_KEY, ("over %s rows have the same row_key. Nothing was changed. "
                        + "Find them with GROUP BY, and set a row_key that tells them apart").formatted(SPARE_ROWS_IN_CHAPTER));
            }
        });
        return rows;
    }

    @Override
    public void close()
    {
        ledger.close();
    }
}
