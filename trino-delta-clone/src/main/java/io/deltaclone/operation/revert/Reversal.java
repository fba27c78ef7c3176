package io.deltaclone.operation.revert;

import com.google.common.primitives.Longs;
import io.deltaclone.format.delta.CommitSummary;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.merge.side.Wording;

import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What reverting one commit means for the commit that began it all: the revert of a revert makes that one count again.
 *
 * @param original a commit that is no revert itself
 * @param undoes false if the original is to be made again
 */
record Reversal(long version, long original, boolean undoes)
{
    static final String OPERATION = "REVERT";

    private static final String VERSION = "version";
    private static final String ORIGINAL = "originalVersion";
    private static final String UNDOES = "undoesOriginal";

    static Reversal of(CommitSummary commit)
    {
        return recordedIn(commit)
                .map(earlier -> new Reversal(commit.version(), earlier.original(), !earlier.undoes()))
                .orElseGet(() -> new Reversal(commit.version(), commit.version(), true));
    }

    Transaction describe(Transaction commit)
    {
        return commit.parameter(VERSION, Long.toString(version))
                .parameter(ORIGINAL, Long.toString(original))
                .parameter(UNDOES, Boolean.toString(undoes));
    }

    /**
     * Whether the table is already as this would leave it. The rows can't tell: those that a DELETE took could be given back twice.
     */
    boolean isDone(Snapshot table, Wording wording)
    {
        long newestThatCounts = table.version();
        try (Stream<CommitSummary> newestFirst = table.log().history(original + 1, table.version())) {
            for (CommitSummary commit : (Iterable<CommitSummary>) newestFirst::iterator) {
                if (commit.version() > newestThatCounts) {
                    continue;
                }
                Optional<Reversal> earlier = recordedIn(commit).filter(found -> found.original() == original);
                if (earlier.isPresent()) {
                    return earlier.get().undoes() == undoes;
                }
                if (CloneCommits.overwrites(commit)) {
                    newestThatCounts = CloneCommits.versionTakenFrom(table.tableId(), table, commit).orElseThrow(() -> wording.conflict(
                            "version %s replaced the whole table, and may have undone it already".formatted(commit.version())));
                }
            }
        }
        boolean originalCounts = newestThatCounts >= original;
        return originalCounts != undoes;
    }

    private static Optional<Reversal> recordedIn(CommitSummary commit)
    {
        Function<String, Optional<Long>> number = name -> CloneCommits.parameter(commit, name).map(Longs::tryParse);
        boolean undoes = CloneCommits.parameter(commit, UNDOES).equals(Optional.of("true"));
        return number.apply(VERSION)
                .filter(_ -> CloneCommits.hasOperation(commit, OPERATION))
                .flatMap(version -> number.apply(ORIGINAL).map(original -> new Reversal(version, original, undoes)));
    }
}
