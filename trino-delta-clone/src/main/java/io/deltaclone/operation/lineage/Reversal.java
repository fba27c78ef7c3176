package io.deltaclone.operation.lineage;

import com.google.common.primitives.Longs;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.table.action.CommitSummary;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What reverting one commit means for the commit that began it all: the revert of a revert makes that one count again.
 *
 * @param original a commit that is no revert itself
 * @param undoes false if the original is to be made again
 */
public record Reversal(long version, long original, boolean undoes)
{
    public static final String OPERATION = "REVERT";

    private static final String VERSION = "version";
    private static final String ORIGINAL = "originalVersion";
    private static final String UNDOES = "undoesOriginal";

    public static Reversal of(CommitSummary commit)
    {
        return recordedIn(commit)
                .map(earlier -> new Reversal(commit.version(), earlier.original(), !earlier.undoes()))
                .orElseGet(() -> new Reversal(commit.version(), commit.version(), true));
    }

    public Transaction describe(Transaction commit)
    {
        return commit.parameter(VERSION, Long.toString(version))
                .parameter(ORIGINAL, Long.toString(original))
                .parameter(UNDOES, Boolean.toString(undoes));
    }

    public sealed interface Outcome
    {
        /**
         * @param done whether the table is already as the revert would leave it
         */
        record Known(boolean done)
                implements Outcome {}

        /**
         * That version has replaced the table with other rows than those of one of its own versions.
         */
        record Replaced(long version)
                implements Outcome {}
    }

    /**
     * The rows can't tell this: those that a DELETE took could be given back twice.
     */
    public Outcome outcome(Snapshot table)
    {
        long newestThatCounts = table.version();
        Map<Long, Boolean> undone = new HashMap<>();
        try (Stream<CommitSummary> newestFirst = table.log().history(original + 1, table.version())) {
            for (CommitSummary commit : (Iterable<CommitSummary>) newestFirst::iterator) {
                if (commit.version() > newestThatCounts) {
                    continue;
                }
                recordedIn(commit).ifPresent(revert -> undone.putIfAbsent(revert.original(), revert.undoes()));
                if (undone.containsKey(original)) {
                    return new Outcome.Known(undone.get(original) == undoes);
                }
                if (CloneCommits.overwrites(commit) && !undone.getOrDefault(commit.version(), false)) {
                    Optional<Long> restored = CloneCommits.versionTakenFrom(table.tableId(), table, commit);
                    if (restored.isEmpty()) {
                        return new Outcome.Replaced(commit.version());
                    }
                    newestThatCounts = restored.get();
                }
            }
        }
        boolean originalCounts = newestThatCounts >= original;
        return new Outcome.Known(originalCounts != undoes);
    }

    static Optional<Reversal> recordedIn(CommitSummary commit)
    {
        Function<String, Optional<Long>> number = name -> CloneCommits.parameter(commit, name).map(Longs::tryParse);
        boolean undoes = CloneCommits.parameter(commit, UNDOES).equals(Optional.of("true"));
        return number.apply(VERSION)
                .filter(_ -> CloneCommits.hasOperation(commit, OPERATION))
                .flatMap(version -> number.apply(ORIGINAL).map(original -> new Reversal(version, original, undoes)));
    }
}
