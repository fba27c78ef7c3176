package io.deltaclone.storage.local;

import com.google.common.util.concurrent.Futures;
import io.airlift.concurrent.MoreFutures;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * Sends a large file to the disk while it is still being written, so that little is left to wait for at its end.
 */
final class EarlyFlush
        extends OutputStream
{
    private static final long STEP_BYTES = 32 << 20;

    private final FileChannel channel;
    private final OutputStream output;
    private long unflushed;
    private Future<?> flushing = Futures.immediateVoidFuture();

    EarlyFlush(FileChannel channel)
    {
        this.channel = channel;
        this.output = Channels.newOutputStream(channel);
    }

    @Override
    public void write(int value)
            throws IOException
    {
        output.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length)
            throws IOException
    {
        output.write(bytes, offset, length);
        unflushed += length;
        if (unflushed >= STEP_BYTES && flushing.isDone()) {
            await();
            unflushed = 0;
            FutureTask<?> task = new FutureTask<>(() -> {
                channel.force(false);
                return null;
            });
            flushing = task;
            Thread.ofPlatform().daemon().name("delta-clone-flush").start(task);
        }
    }

    /**
     * Must come before the last flush: the system reports a failed write to only one of them.
     */
    void await()
            throws IOException
    {
        MoreFutures.getFutureValue(flushing, IOException.class);
    }
}
