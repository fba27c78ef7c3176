package io.deltaclone.log;

import com.google.common.util.concurrent.Futures;
import io.airlift.concurrent.MoreFutures;
import io.airlift.slice.Slice;
import io.deltaclone.log.action.Action;
import io.deltaclone.log.action.AddFile;
import io.deltaclone.log.format.CheckpointWriter;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import static io.airlift.concurrent.Threads.daemonThreadsNamed;

/**
 * Encodes a checkpoint on a thread of its own while the caller encodes the commit. At most two batches are held.
 */
final class BackgroundCheckpoint
        implements Closeable
{
    private static final int BATCH_BYTES = 4 << 20;
    private static final int ACTION_OVERHEAD = 512;

    private final CheckpointWriter writer;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(daemonThreadsNamed("delta-clone-checkpoint-%s"));

    private Future<?> encoding = Futures.immediateVoidFuture();
    private List<Action> batch = new ArrayList<>();
    private long batchBytes;

    BackgroundCheckpoint(CheckpointWriter writer)
    {
        this.writer = writer;
    }

    void write(Action action)
    {
        batch.add(action);
        batchBytes += ACTION_OVERHEAD + (action instanceof AddFile add ? add.stats().map(Slice::length).orElse(0) : 0);
        if (batchBytes >= BATCH_BYTES) {
            MoreFutures.getFutureValue(encoding);
            List<Action> full = batch;
            encoding = thread.submit(() -> encode(full));
            batch = new ArrayList<>();
            batchBytes = 0;
        }
    }

    void publish()
            throws IOException
    {
        MoreFutures.getFutureValue(encoding);
        encode(batch);
        writer.publish();
    }

    private void encode(List<Action> actions)
    {
        try {
            for (Action action : actions) {
                writer.write(action);
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close()
            throws IOException
    {
        thread.close();
        writer.close();
    }
}
