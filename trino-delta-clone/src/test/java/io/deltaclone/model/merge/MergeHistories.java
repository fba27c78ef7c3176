package io.deltaclone.model.merge;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Statements;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

import static io.trino.testing.TestingNames.randomNameSuffix;

/**
 * Plays random histories of a table and its clone, and compares both with {@link ThreeWay} after each statement.
 */
public final class MergeHistories
{
    /**
     * A table, with the rows that it should hold in these columns. Its numbers are Long.
     */
    public record Sample(Path folder, List<String> columns, List<List<Object>> rows) {}

    private final Lake lake = Lake.shared();
    private final String catalog = "merges_" + randomNameSuffix();
    private final Multiset<Situation> met = EnumMultiset.create(Situation.class);

    private MergeHistories() {}

    public static MergeHistories inNewCatalog()
    {
        MergeHistories histories = new MergeHistories();
        histories.lake.addCatalog(
                histories.catalog,
                Map.of("delta.vacuum.min-retention", "0s", "delta.clone.registry-location", histories.lake.newLocation()));
        return histories;
    }

    /**
     * @param witness is shown both tables at the end, when they have been vacuumed
     */
    public void play(int seed, Consumer<Sample> witness)
    {
        Pair pair = Pair.create(lake, catalog, seed, met);
        try {
            List<Runnable> deck = deck(pair);
            Collections.shuffle(deck, pair.random);
            deck.forEach(Runnable::run);
            takeSchema(pair);
            finish(pair, witness);
        }
        catch (AssertionError | RuntimeException e) {
            String report = "The history of seed %s failed at its last statement: %s\n\n%s";
            throw new AssertionError(report.formatted(seed, e.getMessage(), String.join(";\n", pair.statements)), e);
        }
    }

    Multiset<Situation> met()
    {
        return ImmutableMultiset.copyOf(met);
    }

    private static List<Runnable> deck(Pair pair)
    {
        Edits edits = new Edits(pair);
        Merges merges = new Merges(pair);
        Reports reports = new Reports(pair);
        List<Runnable> deck = new ArrayList<>();
        for (Side side : List.of(pair.source, pair.clone)) {
            deck.addAll(Collections.nCopies(4, () -> edits.any(side)));
            deck.addAll(Collections.nCopies(2, () -> edits.compact(side)));
            deck.addAll(Collections.nCopies(2, () -> new Reverts(pair).any(side)));
            deck.addAll(Collections.nCopies(2, () -> merges.mergeInto(side)));
            deck.add(() -> {
                edits.collide(pair.oneIn(3));
                reports.checkChanges();
                merges.mergeInto(side);
            });
        }
        deck.addAll(Collections.nCopies(2, reports::checkDiff));
        deck.add(reports::checkConflicts);
        deck.add(merges::publishPlainly);
        deck.add(merges::refreshPlainly);
        deck.add(() -> {
            edits.addColumn(pair.anySide());
            edits.addColumn(pair.anySide());
        });
        deck.add(() -> {
            if (pair.oneIn(2)) {
                edits.repeatKey(pair.oneIn(3) ? pair.source : pair.clone);
            }
            else {
                edits.detach();
            }
        });
        // A shuffled deck would hardly ever leave the source with a compaction and nothing else
        deck.add(() -> {
            merges.mergeInto(pair.clone);
            edits.any(pair.clone);
            edits.compact(pair.source);
            merges.publishPlainly();
        });
        return deck;
    }

    // The merge at the end of the history then starts from a base with columns that its files never had.
    private static void takeSchema(Pair pair)
    {
        Edits edits = new Edits(pair);
        edits.addColumn(pair.source);
        edits.addColumn(pair.anySide());
        new Merges(pair).refreshSchema();
        edits.any(pair.clone);
        new Reports(pair).checkDiff();
    }

    // Vacuums come last, since after one the model has to accept a missing file as a reason to refuse.
    private static void finish(Pair pair, Consumer<Sample> witness)
    {
        Edits edits = new Edits(pair);
        List<Side> sides = List.of(pair.source, pair.clone);
        sides.forEach(edits::any);
        edits.compact(pair.anySide());
        sides.forEach(edits::vacuum);
        new Reverts(pair).any(pair.anySide());
        new Merges(pair).mergeInto(pair.anySide());
        for (Side side : sides) {
            List<String> columns = List.copyOf(side.state().columns());
            witness.accept(new Sample(side.folder, columns, side.state().rows().stream().map(row -> row.valuesOf(columns)).toList()));
        }
        Side dropped = pair.anySide();
        pair.run("DROP TABLE " + dropped);
        pair.run(Statements.MAINTAIN);
        pair.check(pair.other(dropped));
    }
}
