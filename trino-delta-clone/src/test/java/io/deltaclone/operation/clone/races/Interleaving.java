package io.deltaclone.operation.clone.races;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.StorageSpy.Event;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.IntStream;

import static com.google.common.base.Preconditions.checkState;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.util.UUID.randomUUID;
import static java.util.concurrent.TimeUnit.MINUTES;

/**
 * One trial of a race. The first side runs up to one of its calls to storage or the metastore and is held there. From then on only one side
 * at a time may make calls, beginning with the second, and it keeps its turn until it ends or waits for the other.
 */
final class Interleaving<T>
        implements StorageSpy.Listener
{
    private static final int POLL_MILLIS = 2;
    private static final Set<String> GOES_ON_READING = Set.of("length", "read", "readFully", "readTail", "endListing");

    private final int point;
    private final Side first;
    private final Side second;
    private Side turn;
    private boolean held;
    private int callsOfSecondsTurn;
    private boolean over;

    /**
     * @param point the call before which the first is held, counted from 0
     * @param first runs its statements with the label that it is given
     */
    Interleaving(int point, Function<String, T> first, Function<String, T> second)
    {
        this.point = point;
        this.first = new Side(first);
        this.second = new Side(second);
        this.turn = this.first;
    }

    /**
     * @return false if the first side ended before it came to the point, and the second was not run
     */
    synchronized boolean run(Executor threads)
            throws InterruptedException
    {
        try {
            return takeTurns(threads);
        }
        finally {
            // A call that stayed held would keep its locks and permits from every later trial
            over = true;
            notifyAll();
        }
    }

    private boolean takeTurns(Executor threads)
            throws InterruptedException
    {
        long deadline = System.nanoTime() + MINUTES.toNanos(2);
        first.start(threads);
        awaitEndOfTurn(first, deadline);
        if (!held) {
            first.result.join();
            return false;
        }
        second.start(threads);
        awaitEndOfTurn(second, deadline);
        callsOfSecondsTurn = second.calls.size();
        while (!first.result.isDone() || !second.result.isDone()) {
            turn = other(turn);
            notifyAll();
            awaitEndOfTurn(turn, deadline);
        }
        return true;
    }

    private void awaitEndOfTurn(Side side, long deadline)
            throws InterruptedException
    {
        while (turn == side && !side.result.isDone()) {
            checkState(System.nanoTime() < deadline, "The statements never end");
            wait(POLL_MILLIS);
            if (held && side.isWaitingFor(other(side))) {
                return;
            }
        }
    }

    @Override
    public synchronized void on(Event event)
            throws InterruptedException
    {
        String label = event.label();
        Side side = first.label.equals(label) ? first : second;
        if (event.done() || !side.label.equals(label) || side.result.isDone()) {
            return;
        }
        side.threads.add(Thread.currentThread().threadId());
        if (!held && first.calls.size() == point) {
            held = true;
            turn = second;
            notifyAll();
        }
        side.calls.add(event);
        side.heldCalls++;
        try {
            while (turn != side && !side.result.isDone() && !over) {
                wait();
            }
        }
        finally {
            side.heldCalls--;
        }
    }

    T firstResult()
    {
        return first.result.join();
    }

    T secondResult()
    {
        return second.result.join();
    }

    synchronized String place()
    {
        return "call %s, %s%s".formatted(point, first.calls.get(point).method(), first.calls.get(point).subject());
    }

    /**
     * The next point that can end otherwise than this one. It makes no difference whether the second side runs before or after a call
     * that reads nothing that it wrote and writes nothing that it touched, so the points up to the next call that does are this same trial.
     */
    synchronized Optional<Integer> nextDistinctPoint()
    {
        List<Event> footprint = second.calls.subList(0, callsOfSecondsTurn);
        return IntStream.range(point, first.calls.size()).boxed()
                .filter(call -> footprint.stream().anyMatch(other -> interfere(first.calls.get(call), other)))
                .findFirst()
                .map(this::endOfRead);
    }

    /**
     * Opening a file and the reads of it that follow at once count as one call, and so do the start and the end of a listing.
     */
    private int endOfRead(int call)
    {
        int end = call + 1;
        while (end < first.calls.size()
                && GOES_ON_READING.contains(first.calls.get(end).method())
                && first.calls.get(end).paths().equals(first.calls.get(call).paths())) {
            end++;
        }
        return end;
    }

    private static boolean interfere(Event one, Event other)
    {
        if (!one.isWrite() && !other.isWrite()) {
            return false;
        }
        if (one.isToMetastore() && other.isToMetastore()) {
            return !looksUpAnotherTable(one, other) && !looksUpAnotherTable(other, one);
        }
        return reaches(one, other) || reaches(other, one);
    }

    private static boolean looksUpAnotherTable(Event lookup, Event write)
    {
        String arguments = lookup.subject();
        return lookup.method().equals("getTable")
                && !write.subject().contains(arguments.substring(arguments.lastIndexOf(' ') + 1, arguments.length() - 1));
    }

    private static boolean reaches(Event one, Event other)
    {
        boolean wholeFolder = one.method().startsWith("list") || one.method().equals("endListing") || one.method().contains("Folder");
        for (StoragePath path : one.paths()) {
            if (other.paths().stream().anyMatch(wholeFolder ? path::contains : path::equals)) {
                return true;
            }
        }
        return false;
    }

    private Side other(Side side)
    {
        return side == first ? second : first;
    }

    private final class Side
    {
        private final String label = randomUUID().toString();
        private final Function<String, T> work;
        private final CompletableFuture<T> result = new CompletableFuture<>();
        private final List<Event> calls = new ArrayList<>();
        private final Set<Long> threads = new HashSet<>();
        private int heldCalls;

        Side(Function<String, T> work)
        {
            this.work = work;
        }

        void start(Executor executor)
        {
            result.whenCompleteAsync((_, _) -> wake(), executor);
            result.completeAsync(() -> work.apply(label), executor);
        }

        private void wake()
        {
            synchronized (Interleaving.this) {
                Interleaving.this.notifyAll();
            }
        }

        /**
         * Whether it sleeps between two looks at the registry, or needs a lock or a core that the other side took before it was held.
         */
        boolean isWaitingFor(Side other)
        {
            return !other.result.isDone() && threads.stream()
                    .map(ManagementFactory.getThreadMXBean()::getThreadInfo)
                    .filter(Objects::nonNull)
                    .anyMatch(thread -> isAsleep(thread) || other.threads.contains(thread.getLockOwnerId()) || other.keepsCoreFrom(thread));
        }

        // Merges share one fair semaphore, with a permit for each core
        private boolean keepsCoreFrom(ThreadInfo thread)
        {
            return heldCalls >= Runtime.getRuntime().availableProcessors()
                    && thread.getLockInfo() != null
                    && thread.getLockInfo().getClassName().endsWith("Semaphore$FairSync");
        }

        private static boolean isAsleep(ThreadInfo thread)
        {
            return thread.getThreadState() == TIMED_WAITING && thread.getLockInfo() == null;
        }
    }
}
