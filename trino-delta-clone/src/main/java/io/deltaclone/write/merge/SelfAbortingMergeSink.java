package io.deltaclone.write.merge;

import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorMergeSink;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The engine never aborts a merge sink; it only lets go of it. This aborts one that fails, and one that is let go of unfinished.
 */
public final class SelfAbortingMergeSink
        implements ConnectorMergeSink
{
    private static final Cleaner CLEANER = Cleaner.create();

    private final ConnectorMergeSink sink;
    private final AtomicBoolean finished = new AtomicBoolean();
    private final Cleaner.Cleanable end;

    public SelfAbortingMergeSink(ConnectorMergeSink sink)
    {
        this.sink = sink;
        this.end = CLEANER.register(this, abortUnless(finished, sink));
    }

    @Override
    public void storeMergedRows(Page page)
    {
        try {
            sink.storeMergedRows(page);
        }
        catch (RuntimeException e) {
            end.clean();
            throw e;
        }
        finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public long getCompletedBytes()
    {
        return sink.getCompletedBytes();
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish()
    {
        try {
            CompletableFuture<Collection<Slice>> fragments = sink.finish();
            finished.set(true);
            return fragments;
        }
        finally {
            end.clean();
            // Or else the collector could abort the sink while it is finishing
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public void abort()
    {
        end.clean();
    }

    private static Runnable abortUnless(AtomicBoolean finished, ConnectorMergeSink sink)
    {
        return () -> {
            if (!finished.get()) {
                sink.abort();
            }
        };
    }
}
