package io.deltaclone.job.cluster;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import io.deltaclone.error.Failures;
import io.deltaclone.job.work.Routine;
import io.deltaclone.job.work.Runner;
import io.deltaclone.scan.file.ReadSession;
import io.trino.spi.NodeManager;
import io.trino.spi.TrinoException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANCELLED;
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
    private static final int MOST_OPEN_FILES = 20_000;
    private static final int HEAVIEST_SPLIT = 16;
    private static final Duration SHORTEST_POLL = Duration.ofMillis(20);
    private static final Duration LONGEST_POLL = Duration.ofSeconds(1);
    private static final Duration LONGEST_STALL = Duration.ofSeconds(10);

    @Override
    public <I, T> void run(Routine<T> routine, Stream<I> items, Function<I, T> toTask, BiConsumer<I, byte[]> results)
    {
        if (dispatch.isDismissed()) {
            local.run(routine, items, toTask, results);
            return;
        }
        Round<I, T> round = new Round<>(routine, toTask, results);
        try {
            items.forEach(round::add);
            round.finish();
        }
        catch (TrinoException e) {
            throw Failures.hasCode(e, DELTA_CLONE_CANCELLED) ? round.explain(e) : e;
        }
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

    private record Sent<I>(List<I> items, long files) {}

    private final class Round<I, T>
    {
        private final Routine<T> routine;
        private final Function<I, T> toTask;
        private final BiConsumer<I, byte[]> results;
        private final TaskJson.Writer json;
        private final Supplier<Long> postedRoutine;
        private final Supplier<Integer> workers;
        private final long splitBytes;
        private final Map<Long, Sent<I>> open = new HashMap<>();
        private final List<I> unsent = new ArrayList<>();
        private final Stopwatch sinceStart = Stopwatch.createStarted();
        private final Stopwatch sincePoll = Stopwatch.createStarted();
        private long unsentBytes;
        private long openFiles;
        private long splits;

        Round(Routine<T> routine, Function<I, T> toTask, BiConsumer<I, byte[]> results)
        {
            this.routine = routine;
            this.toTask = toTask;
            this.results = results;
            this.json = new TaskJson.Writer(mailbox);
            this.postedRoutine = Suppliers.memoize(() -> json.post(routine));
            this.workers = Suppliers.memoize(ClusterRunner.this::workerCount);
            this.splitBytes = ReadSession.maxSplitBytes(local.site().session());
        }

        void add(I item)
        {
            dispatch.checkCancelled();
            unsent.add(item);
            T task = toTask.apply(item);
            unsentBytes += routine.bytes(task);
            openFiles += routine.files(task);
            if (splits > 0 || unsent.size() > MOST_TASKS_KEPT_HERE || unsentBytes >= splitBytes) {
                while (!unsent.isEmpty() && (unsent.size() >= splitSize() || unsentBytes >= splitBytes)) {
                    send(Math.min(unsent.size(), splitSize()));
                }
            }
            if (openFiles >= MOST_OPEN_FILES) {
                sendRest();
                awaitUntilOpen(MOST_OPEN_FILES / 2);
            }
            else if (!open.isEmpty() && sincePoll.elapsed().compareTo(LONGEST_POLL) > 0) {
                collect();
            }
        }

        void finish()
        {
            if (splits == 0) {
                local.run(routine, unsent.stream(), toTask, results);
                return;
            }
            sendRest();
            awaitUntilOpen(0);
        }

        // The engine ends a query whose split has failed just as one that is killed, and tells the statement no reason.
        TrinoException explain(TrinoException cancellation)
        {
            return mailbox.failureOf(open.keySet())
                    .map(failure -> new TrinoException(DELTA_CLONE_CANCELLED, "The query ended after a task had failed: " + failure))
                    .orElse(cancellation);
        }

        private void sendRest()
        {
            if (!unsent.isEmpty()) {
                send(unsent.size());
            }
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
            long number = mailbox.newNumber();
            open.put(number, new Sent<>(items, tasks.stream().mapToLong(routine::files).sum()));
            splits++;
            dispatch.offer(new TaskSplit(
                    mailbox.catalog(),
                    mailbox.folder(),
                    number,
                    routine.getClass().getName(),
                    postedRoutine.get(),
                    tasks.stream().map(json::write).toList(),
                    Math.clamp(bytes / splitBytes, 1, HEAVIEST_SPLIT)));
        }

        private void awaitUntilOpen(int mostFiles)
        {
            dispatch.flush();
            Stopwatch stalled = Stopwatch.createStarted();
            while (openFiles > mostFiles) {
                dispatch.sleep(Comparators.min(SHORTEST_POLL.plus(sinceStart.elapsed().dividedBy(50)), LONGEST_POLL));
                int before = open.size();
                collect();
                if (open.size() < before) {
                    stalled.reset().start();
                }
                else if (stalled.elapsed().compareTo(LONGEST_STALL) > 0) {
                    // A task that waits for further splits may hold the only node that a retried task could have. Flushing ends it
                    dispatch.flush();
                    stalled.reset().start();
                }
            }
        }

        private void collect()
        {
            List<Long> reported = mailbox.reported();
            // A split that the engine has run again reports a second time
            Stream<Long> awaited = reported.stream().filter(open::containsKey);
            local.fileWork().collect(awaited, dispatch::checkCancelled, number -> {
                List<I> items = requireNonNull(open.get(number)).items();
                mailbox.read(number, (task, result) -> results.accept(items.get(task), result));
            });
            mailbox.delete(reported);
            reported.forEach(number -> {
                Optional.ofNullable(open.remove(number)).ifPresent(sent -> openFiles -= sent.files());
                dispatch.settle(number);
            });
            sincePoll.reset().start();
        }
    }
}
