package io.deltaclone.job.progress;

import io.deltaclone.table.file.FileTotals;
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
    private final LongAdder recordingFailures = new LongAdder();
    private final LongAdder maintenanceFinished = new LongAdder();
    private final LongAdder maintenanceFailed = new LongAdder();
    private volatile boolean lastMaintenanceFailed;

    void started()
    {
        running.increment();
    }

    void ended(boolean inFailure)
    {
        running.decrement();
        (inFailure ? failed : finished).increment();
    }

    void copied(FileTotals files)
    {
        filesCopied.add(files.files());
        bytesCopied.add(files.bytes());
    }

    void recordingFailed()
    {
        recordingFailures.increment();
    }

    public void maintenanceFinished()
    {
        lastMaintenanceFailed = false;
        maintenanceFinished.increment();
    }

    public void maintenanceFailed()
    {
        lastMaintenanceFailed = true;
        maintenanceFailed.increment();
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

    @Managed
    public long getRecordingFailures()
    {
        return recordingFailures.sum();
    }

    @Managed
    public long getMaintenanceRunsFinished()
    {
        return maintenanceFinished.sum();
    }

    @Managed
    public long getMaintenanceRunsFailed()
    {
        return maintenanceFailed.sum();
    }

    @Managed
    public boolean isLastMaintenanceFailed()
    {
        return lastMaintenanceFailed;
    }
}
