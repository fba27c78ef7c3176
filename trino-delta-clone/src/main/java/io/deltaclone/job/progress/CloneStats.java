package io.deltaclone.job.progress;

import org.weakref.jmx.Managed;

import java.util.concurrent.atomic.LongAdder;

/**
 * This node's counters, for JMX.
 */
public final class CloneStats
{
    private final LongAdder running = new LongAdder();
    private final LongAdder finished = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private final LongAdder filesCopied = new LongAdder();
    private final LongAdder bytesCopied = new LongAdder();

    void started()
    {
        running.increment();
    }

    void ended(boolean inFailure)
    {
        running.decrement();
        (inFailure ? failed : finished).increment();
    }

    public void fileCopied(long size)
    {
        filesCopied.increment();
        bytesCopied.add(size);
    }

    @Managed
    public long getOperationsRunning()
    {
        return running.sum();
    }

    @Managed
    public long getOperationsFinished()
    {
        return finished.sum();
    }

    @Managed
    public long getOperationsFailed()
    {
        return failed.sum();
    }

    @Managed
    public long getFilesCopied()
    {
        return filesCopied.sum();
    }

    @Managed
    public long getBytesCopied()
    {
        return bytesCopied.sum();
    }
}
