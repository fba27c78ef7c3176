package io.deltaclone.format.delta.json;

import io.airlift.concurrent.MoreFutures;
import io.airlift.slice.Slice;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import org.jspecify.annotations.Nullable;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;

/**
 * Reads a long list of actions on a thread of its own, a few batches ahead of the caller. Waiting for the store and decoding then overlap
 * with whatever the caller does with them. A short list never leaves the caller's thread. Not thread-safe.
 */
public final class ReadAhead
        implements ActionReader
{
    static final int ACTIONS_WITHOUT_THREAD = 16_384;
    private static final int BATCH_ACTIONS = 1024;
    private static final int BATCH_BYTES = 1 << 20;
    private static final int BATCHES_AHEAD = 4;

    private final ActionReader source;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(daemonThreadsNamed("delta-clone-read-ahead-%s"));
    private final Deque<Future<List<Action>>> coming = new ArrayDeque<>();
    private Iterator<Action> batch = Collections.emptyIterator();
    private int readByCaller;
    private volatile boolean stopped;

    public ReadAhead(ActionReader source)
    {
        this.source = source;
    }

    @Override
    public @Nullable Action next()
    {
        if (readByCaller < ACTIONS_WITHOUT_THREAD) {
            readByCaller++;
            return source.next();
        }
        if (!batch.hasNext()) {
            while (coming.size() < BATCHES_AHEAD) {
                coming.add(thread.submit(this::readBatch));
            }
            // A failed batch stays first, so that a failure can never pass for the end of the list
            batch = MoreFutures.getFutureValue(coming.getFirst()).iterator();
            coming.removeFirst();
        }
        return batch.hasNext() ? batch.next() : null;
    }

    private List<Action> readBatch()
    {
        List<Action> actions = new ArrayList<>(BATCH_ACTIONS);
        long bytes = 0;
        try {
            while (!stopped && actions.size() < BATCH_ACTIONS && bytes < BATCH_BYTES) {
                Action action = source.next();
                if (action == null) {
                    stopped = true;
                    break;
                }
                actions.add(action);
                bytes += action instanceof AddFile add ? add.stats().map(Slice::length).orElse(0) : 0;
            }
            return actions;
        }
        catch (Throwable e) {
            stopped = true;
            throw e;
        }
    }

    @Override
    public void close()
    {
        stopped = true;
        try (source) {
            thread.close();
        }
    }
}
