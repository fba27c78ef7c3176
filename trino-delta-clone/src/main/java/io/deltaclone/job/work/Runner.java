package io.deltaclone.job.work;

import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Runs one statement's tasks, on this node or on the workers.
 */
public interface Runner
{
    /**
     * Returns once every task has run. It holds only a bounded number of the items at a time.
     *
     * @param results called on this node, by several threads
     */
    <I, T> void run(Routine<T> routine, Stream<I> items, Function<I, T> toTask, BiConsumer<I, byte[]> results);

    /**
     * How many computing tasks can run at once.
     */
    int cores();

    /**
     * Waits until no worker can fail the statement any more. Later tasks run on this node.
     */
    default void dismissWorkers() {}

    /**
     * Whether a worker may still be writing, although the statement has failed.
     */
    default boolean hasStragglers()
    {
        return false;
    }
}
