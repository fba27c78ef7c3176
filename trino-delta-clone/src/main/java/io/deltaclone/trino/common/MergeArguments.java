package io.deltaclone.trino.common;

import io.deltaclone.operation.merge.side.Winner;
import io.trino.spi.TrinoException;
import org.jspecify.annotations.Nullable;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;

/**
 * The arguments {@code merge} and {@code on_conflict}.
 */
public final class MergeArguments
{
    private enum OnConflict
    {
        FAIL,
        CLONE,
        SOURCE,
    }

    private MergeArguments() {}

    /**
     * Empty if no merge is asked for.
     */
    public static Optional<Winner> winner(@Nullable Boolean merge, @Nullable String onConflict)
    {
        Winner winner = switch (Arguments.choice("on_conflict", onConflict, OnConflict.FAIL)) {
            case FAIL -> Winner.NEITHER;
            case CLONE -> Winner.INCOMING;
            case SOURCE -> Winner.TARGET;
        };
        if (winner != Winner.NEITHER && !Boolean.TRUE.equals(merge)) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument on_conflict applies to a merge. Pass merge => true as well");
        }
        return Optional.of(winner).filter(_ -> Boolean.TRUE.equals(merge));
    }

    public static void checkNotBoth(boolean merges, boolean discardsChanges)
    {
        if (merges && discardsChanges) {
            throw new TrinoException(
                    DELTA_CLONE_INVALID_ARGUMENT,
                    "Arguments merge and discard_changes contradict each other. To keep the clone's changes, pass only merge => true");
        }
    }
}
