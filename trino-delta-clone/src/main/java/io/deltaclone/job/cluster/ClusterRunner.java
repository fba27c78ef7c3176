package io.deltaclone.job.cluster;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import io.deltaclone.job.work.Routine;
import io.deltaclone.job.work.Runner;
import io.deltaclone.scan.file.ReadSession;
import io.trino.spi.NodeManager;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * Sends tasks to the workers as splits, and collects their results from a {@link Mailbox}. The engine would return results only at the
 * query's end, but a merge must have the digests of its rows before it knows what to write. Not thread-safe.
 */
record ClusterRunner(LocalRunner local, Dispatch dispatch, Mailbox mailbox, NodeManager nodes)
        implements Runner
{
    // Sending so few would take longer than doing them
    private static final int MOST_TASKS_KEPT_HERE = 4;
    private static final int MOST_TASKS_IN_SPLIT = 16;
    private static final int MOST_OPEN_SPLITS = 2000;
    private static final int HEAVIEST_SPLIT = 16;
    private static final Duration SHORTEST_POLL = Duration.ofMillis(20);
    private static final Duration LONGEST_POLL = Duration.ofSeconds(1);

    @Override
    public <I, T> void run(Routine<T> routine, Stream<I> items, Function<I, T> toTask, BiConsumer<I, byte[]> results)
    {
        if (dispatch.isDismissed()) {
            local.run(routine, items, toTask, results);
            return;
        }
        Round<I, T> round = new Round<>(this, routine, toTask, results);
        items.forEach(round::add);
        round.finish();
    }

    @Override
    public int cores()
    {
        return workerCount() * local.cores();
    }

    @Override
    public void dismissWorkers()
    {
        dispatch.dismiss();
    }

    @Override
    public boolean hasStragglers()
    {
        return dispatch.hasOpenSplits();
    }

    private int workerCount()
    {
        return Math.max(1, nodes.getWorkerNodes().size());
    }

    private static final class Round<I, T>
    {
        private final ClusterRunner runner;
        private final Routine<T> routine;
        private final Function<I, T> toTask;
        private final BiConsumer<I, byte[]> results;
        private final Supplier<String> routineJson;
        private final Supplier<Integer> workers;
        private final long splitBytes;
        private final Map<Long, List<I>> open = new HashMap<>();
        private final List<I> unsent = new ArrayList<>();
        private final Stopwatch sinceStart = Stopwatch.createStarted();
        private final Stopwatch sincePoll = Stopwatch.createStarted();
        private long unsentBytes;
        private long splits;

        Round(ClusterRunner runner, Routine<T> routine, Function<I, T> toTask, BiConsumer<I, byte[]> results)
        {
            this.runner = runner;
            this.routine = routine;
            this.toTask = toTask;
            this.results = results;
            this.routineJson = Suppliers.memoize(() -> TaskJson.write(routine));
            this.workers = Suppliers.memoize(runner::workerCount);
            this.splitBytes = ReadSession.maxSplitBytes(runner.local.site().session());
        }

        void add(I item)
        {
            runner.dispatch.checkCancelled();
            unsent.add(item);
            unsentBytes += routine.bytes(toTask.apply(item));
            if (splits > 0 || unsent.size() > MOST_TASKS_KEPT_HERE || unsentBytes >= splitBytes) {
                while (!unsent.isEmpty() && (unsent.size() >= splitSize() || unsentBytes >= splitBytes)) {
                    send(Math.min(unsent.size(), splitSize()));
                }
            }
            if (open.size() >= MOST_OPEN_SPLITS) {
                awaitUntilOpen(MOST_OPEN_SPLITS / 2);
            }
            else if (!open.isEmpty() && sincePoll.elapsed().compareTo(LONGEST_POLL) > 0) {
                collect();
            }
        }

        void finish()
        {
            if (splits == 0) {
                runner.local.run(routine, unsent.stream(), toTask, results);
                return;
            }
            if (!unsent.isEmpty()) {
                send(unsent.size());
            }
            awaitUntilOpen(0);
        }

        // The first splits are small, so that a short job still reaches every worker.
        private int splitSize()
        {
            return Math.clamp(1 + splits / workers.get(), 1, MOST_TASKS_IN_SPLIT);
        }

        private void send(int count)
        {
            List<I> items = List.copyOf(unsent.subList(0, count));
            unsent.subList(0, count).clear();
            List<T> tasks = items.stream().map(toTask).toList();
            long bytes = tasks.stream().mapToLong(routine::bytes).sum();
            unsentBytes -= bytes;
            long number = runner.mailbox.newNumber();
            open.put(number, items);
            splits++;
            runner.dispatch.offer(new TaskSplit(
                    runner.mailbox.catalog(),
                    runner.mailbox.folder(),
                    number,
                    routine.getClass().getName(),
                    routineJson.get(),
                    tasks.stream().map(TaskJson::write).toList(),
                    Math.clamp(bytes / splitBytes, 1, HEAVIEST_SPLIT)));
        }

        private void awaitUntilOpen(int most)
        {
            runner.dispatch.flush();
            while (open.size() > most) {
                runner.dispatch.sleep(Comparators.min(SHORTEST_POLL.plus(sinceStart.elapsed().dividedBy(50)), LONGEST_POLL));
                collect();
            }
        }

        private void collect()
        {
            List<Long> reported = runner.mailbox.reported();
            // A split that the engine has run again reports a second time
            Stream<Long> awaited = reported.stream().filter(open::containsKey);
            runner.local.fileWork().forEach(awaited, runner.dispatch::checkCancelled, number -> {
                List<I> items = requireNonNull(open.get(number));
                runner.mailbox.read(number, (task, result) -> results.accept(items.get(task), result));
            });
            runner.mailbox.delete(reported);
            reported.forEach(number -> {
                open.remove(number);
                runner.dispatch.settle(number);
            });
            sincePoll.reset().start();
        }
    }
}
