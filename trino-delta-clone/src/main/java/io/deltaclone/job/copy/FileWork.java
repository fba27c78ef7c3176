package io.deltaclone.job.copy;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.inject.Inject;
import io.deltaclone.catalog.CloneConfig;
import io.trino.spi.classloader.ThreadContextClassLoader;
import jakarta.annotation.PreDestroy;
import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;

/**
 * Runs work on many files in parallel, within one limit for the whole node.
 */
public final class FileWork
{
    private static final Duration CANCEL_POLL = Duration.ofMillis(100);
    private static final int COLLECTORS = 16;

    private final Semaphore slots;
    private final Semaphore cores = new Semaphore(Runtime.getRuntime().availableProcessors(), true);
    private final Semaphore collectors = new Semaphore(COLLECTORS, true);
    private final ExecutorService threads = Executors.newCachedThreadPool(daemonThreadsNamed("delta-clone-copy-%s"));

    @Inject
    FileWork(CloneConfig config)
    {
        this.slots = new Semaphore(config.getCopyConcurrency(), true);
    }

    /**
     * Takes items only as slots come free. The first failure, or a cancellation, is thrown once nothing runs any more.
     */
    public <T> void forEach(Stream<T> items, Runnable checkCancelled, Consumer<T> work)
    {
        run(new Batch(slots, checkCancelled), items, work);
    }

    /**
     * The same for work that keeps a core busy, and holds memory while it does.
     */
    public <T> void compute(Stream<T> items, Runnable checkCancelled, Consumer<T> work)
    {
        run(new Batch(cores, checkCancelled), items, work);
    }

    /**
     * The same for reading what the workers have reported, which must not queue behind copies.
     */
    public <T> void collect(Stream<T> items, Runnable checkCancelled, Consumer<T> work)
    {
        run(new Batch(collectors, checkCancelled), items, work);
    }

    private static <T> void run(Batch batch, Stream<T> items, Consumer<T> work)
    {
        try {
            items.forEach(item -> batch.start(() -> work.accept(item)));
        }
        catch (RuntimeException e) {
            batch.fail(e);
        }
        batch.finish();
    }

    @PreDestroy
    public void shutdown()
    {
        threads.shutdownNow();
    }

    private final class Batch
    {
        private final Semaphore limit;
        private final Runnable checkCancelled;
        private final ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
        private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        private final Set<Thread> working = new HashSet<>();
        private final Semaphore ended = new Semaphore(0);
        private int started;

        Batch(Semaphore limit, Runnable checkCancelled)
        {
            this.limit = limit;
            this.checkCancelled = checkCancelled;
        }

        void start(Runnable task)
        {
            do {
                checkCancelled.run();
                rethrowFailure();
            }
            while (!Uninterruptibles.tryAcquireUninterruptibly(limit, CANCEL_POLL));
            threads.execute(() -> run(task));
            started++;
        }

        private void run(Runnable task)
        {
            synchronized (working) {
                working.add(Thread.currentThread());
            }
            try (ThreadContextClassLoader _ = new ThreadContextClassLoader(classLoader)) {
                // The slot may be one that the cancellation has freed
                checkCancelled.run();
                task.run();
            }
            catch (Throwable e) {
                fail(e);
            }
            finally {
                synchronized (working) {
                    working.remove(Thread.currentThread());
                }
                limit.release();
                ended.release();
            }
        }

        void fail(Throwable cause)
        {
            failure.compareAndSet(null, cause);
        }

        // After a failure the running copies finish, since the next try can use them; only a kill cuts them off.
        void finish()
        {
            while (!Uninterruptibles.tryAcquireUninterruptibly(ended, started, CANCEL_POLL)) {
                try {
                    checkCancelled.run();
                }
                catch (RuntimeException e) {
                    fail(e);
                    synchronized (working) {
                        working.forEach(Thread::interrupt);
                    }
                }
            }
            rethrowFailure();
        }

        private void rethrowFailure()
        {
            Throwable cause = failure.get();
            if (cause != null) {
                throwIfUnchecked(cause);
                throw new IllegalStateException(cause);
            }
        }
    }
}
