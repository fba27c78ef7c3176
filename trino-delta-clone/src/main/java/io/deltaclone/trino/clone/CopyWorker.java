package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import io.airlift.concurrent.MoreFutures;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.progress.CloneStats;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.read.SplitWorker;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.SourcePage;
import org.jspecify.annotations.Nullable;

import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs a {@link CopySplit} off the engine's threads, within the node's limit on copies.
 */
final class CopyWorker
        implements SplitWorker
{
    private final StorageFactory storages;
    private final FileWork fileWork;
    private final CloneStats stats;

    @Inject
    CopyWorker(StorageFactory storages, FileWork fileWork, CloneStats stats)
    {
        this.storages = storages;
        this.fileWork = fileWork;
        this.stats = stats;
    }

    @Override
    public boolean handles(ConnectorSplit split)
    {
        return split instanceof CopySplit;
    }

    @Override
    public ConnectorPageSource pages(ConnectorSession session, ConnectorSplit split)
    {
        CopySplit copy = (CopySplit) split;
        Storage storage = storages.create(session.getIdentity());
        Copier copier = new Copier(storage, storage, Optional.of(Instant.ofEpochMilli(copy.reusableSinceMillis())));
        AtomicBoolean closed = new AtomicBoolean();
        return new Copying(fileWork.start(Calls.stoppingWhen(closed), () -> copier.run(copy.transfer()).ifPresent(stats::fileCopied)), closed);
    }

    private static final class Copying
            implements ConnectorPageSource
    {
        private final CompletableFuture<?> copy;
        private final AtomicBoolean closed;

        Copying(CompletableFuture<?> copy, AtomicBoolean closed)
        {
            this.copy = copy;
            this.closed = closed;
        }

        @Override
        public CompletableFuture<?> isBlocked()
        {
            return copy.isDone() ? NOT_BLOCKED : copy.exceptionally(_ -> null);
        }

        @Override
        public @Nullable SourcePage getNextSourcePage()
        {
            if (copy.isDone()) {
                MoreFutures.getFutureValue(copy);
                closed.set(true);
            }
            return null;
        }

        @Override
        public boolean isFinished()
        {
            return closed.get();
        }

        @Override
        public long getCompletedBytes()
        {
            return 0;
        }

        @Override
        public long getReadTimeNanos()
        {
            return 0;
        }

        @Override
        public void close()
        {
            closed.set(true);
        }
    }
}
