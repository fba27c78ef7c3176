package io.deltaclone.operation.clone.races;

import io.deltaclone.testing.FolderImage;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.Workbench;
import io.trino.testing.QueryFailedException;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Runs two sides against each other, with the first held at each of its calls in turn.
 *
 * @param everyPoint whether to try also the points that can only end as the one before did
 * @param meddler sees each call once it may go ahead, and can fail it
 */
record Racetrack(Workbench bench, Executor threads, boolean everyPoint, StorageSpy.Listener meddler)
{
    record Refusal(String code, String message) {}

    record Ending(Optional<Refusal> first, Optional<Refusal> second)
    {
        Winners winners()
        {
            if (first.isEmpty()) {
                return second.isEmpty() ? Winners.BOTH : Winners.FIRST;
            }
            return second.isEmpty() ? Winners.SECOND : Winners.NEITHER;
        }
    }

    enum Winners
    {
        BOTH, FIRST, SECOND, NEITHER
    }

    Racetrack meddling(StorageSpy.Listener meddler)
    {
        return new Racetrack(bench, threads, everyPoint, meddler);
    }

    /**
     * @param judge is told where the first was held and how both ended, while the lake is as they left it
     */
    void race(FolderImage start, List<String> first, List<String> second, BiConsumer<String, Ending> judge)
            throws InterruptedException
    {
        for (Optional<Integer> point = Optional.of(0); point.isPresent(); ) {
            bench.restore(start);
            Interleaving<Optional<Refusal>> trial = new Interleaving<>(point.get(), side(first), side(second));
            bench.spy().listen(event -> {
                trial.on(event);
                meddler.on(event);
            });
            try {
                if (!trial.run(threads)) {
                    return;
                }
            }
            finally {
                bench.spy().reset();
            }
            judge.accept(trial.place(), new Ending(trial.firstResult(), trial.secondResult()));
            point = everyPoint ? point.map(call -> call + 1) : trial.nextDistinctPoint();
        }
    }

    /**
     * Runs the statements until one fails.
     */
    Optional<Refusal> attempt(List<String> statements)
    {
        return side(statements).apply("alone");
    }

    private Function<String, Optional<Refusal>> side(List<String> statements)
    {
        return label -> {
            try {
                statements.forEach(statement -> bench.run(label, statement));
                return Optional.empty();
            }
            catch (QueryFailedException e) {
                return Optional.of(new Refusal(bench.code(e), e.getMessage()));
            }
        };
    }
}
