package io.deltaclone.job.cluster;

import io.deltaclone.error.Failures;
import io.trino.spi.connector.ConnectorSplit;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Stream;

/**
 * Passes splits from a statement's own thread to the engine, and tells each of the two when the other is done. Thread-safe.
 */
public final class Dispatch
{
    private static final Duration LONGEST_WAIT = Duration.ofMillis(200);
    private static final int FILLERS = 50;

    private final Map<Long, TaskSplit> open = new LinkedHashMap<>();
    private final Queue<ConnectorSplit> unsent = new ArrayDeque<>();
    private boolean flushing;
    private int fullBatch;
    private boolean dismissed;
    private boolean scanEnded;
    private volatile boolean killed;

    /**
     * For a query that the engine starts over: what has not been reported is handed out again.
     */
    public synchronized void rewind()
    {
        unsent.clear();
        unsent.addAll(open.values());
        flush();
    }

    /**
     * Waits a little for splits, and may return none.
     */
    public synchronized List<ConnectorSplit> take(int most)
    {
        // The engine schedules nothing until it has gathered its smallest batch, and meanwhile asks only for the rest of a full one
        fullBatch = Math.max(fullBatch, most);
        boolean isGathering = most < fullBatch;
        if (unsent.isEmpty() && !dismissed && !(flushing && isGathering)) {
            await(LONGEST_WAIT);
        }
        if (unsent.isEmpty() && !dismissed && flushing && isGathering) {
            return Collections.nCopies(Math.min(most, FILLERS), FillerSplit.LIGHT);
        }
        return Stream.generate(unsent::remove).limit(Math.min(most, unsent.size())).toList();
    }

    public synchronized boolean isDismissed()
    {
        return dismissed;
    }

    /**
     * No more splits will come.
     */
    public synchronized void close()
    {
        dismissed = true;
        notifyAll();
    }

    /**
     * Every split has ended, and only this node is still at work on the query.
     */
    public synchronized void endScan()
    {
        scanEnded = true;
        notifyAll();
    }

    public synchronized void kill()
    {
        killed = true;
        notifyAll();
    }

    void checkCancelled()
    {
        Failures.checkNotKilled(killed);
    }

    synchronized void offer(TaskSplit split)
    {
        open.put(split.number(), split);
        unsent.add(split);
        flushing = false;
        notifyAll();
    }

    /**
     * The statement is about to wait for what it has offered.
     */
    synchronized void flush()
    {
        unsent.add(FillerSplit.HEAVY);
        flushing = true;
        notifyAll();
    }

    synchronized void settle(long number)
    {
        open.remove(number);
    }

    public synchronized boolean hasOpenSplits()
    {
        return !open.isEmpty();
    }

    /**
     * Waits until the scan or the whole query has ended.
     */
    public synchronized void awaitEnd()
    {
        while (!scanEnded && !killed) {
            await(LONGEST_WAIT);
        }
    }

    void dismiss()
    {
        close();
        awaitEnd();
        checkCancelled();
    }

    synchronized void sleep(Duration longest)
    {
        checkCancelled();
        await(longest);
        checkCancelled();
    }

    @SuppressWarnings("WaitNotInLoop") // every caller looks again at what it waits for
    private void await(Duration longest)
    {
        try {
            wait(longest.toMillis());
        }
        catch (InterruptedException _) {
            // Only a server that shuts down interrupts these threads
            killed = true;
            Thread.currentThread().interrupt();
            checkCancelled();
        }
    }
}
