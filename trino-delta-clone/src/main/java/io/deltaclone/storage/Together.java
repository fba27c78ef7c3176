package io.deltaclone.storage;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import io.airlift.log.Logger;
import io.opentelemetry.context.Context;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

import static com.google.common.base.Throwables.throwIfUnchecked;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;

/**
 * Makes requests whose order does not matter at once, so that they take one round trip. A local disk answers faster than a thread starts,
 * so there they are made one by one.
 */
public final class Together
{
    private static final Logger log = Logger.get(Together.class);
    private static final ThreadFactory THREADS = daemonThreadsNamed("delta-clone-request-%s");
    private static final int MOST_AT_ONCE = 16;

    private final boolean oneByOne;

    private Together(boolean oneByOne)
    {
        this.oneByOne = oneByOne;
    }

    /**
     * @param place where the requests go
     */
    public static Together at(StoragePath place)
    {
        return new Together(place.isLocal());
    }

    /**
     * As {@link #map}.
     */
    public void run(Runnable... steps)
    {
        forEach(List.of(steps), Runnable::run);
    }

    /**
     * As {@link #map}.
     */
    public <T> void forEach(Collection<T> items, Consumer<T> request)
    {
        map(items, item -> {
            request.accept(item);
            return true;
        });
    }

    /**
     * Returns or fails only once no request is under way. Of several failures it throws that of the first item.
     */
    public <T, R> List<R> map(Collection<T> items, Function<T, R> request)
    {
        if (oneByOne || items.size() < 2) {
            return items.stream().map(request).toList();
        }
        try (ExecutorService threads = Executors.newFixedThreadPool(MOST_AT_ONCE, THREADS)) {
            List<R> results = new ArrayList<>();
            for (List<T> round : Iterables.partition(items, MOST_AT_ONCE)) {
                List<Supplier<R>> replies = round.stream().map(item -> submit(() -> request.apply(item), threads)).toList();
                replies.forEach(reply -> results.add(reply.get()));
            }
            return results;
        }
    }

    /**
     * Runs a step, and beside it reads that only save a later step its requests. That step is the one to report their failure.
     */
    public <T> T withReadAhead(Supplier<T> step, Runnable... reads)
    {
        Supplier<?> ahead = start(() -> map(List.of(reads), Together::tryAhead));
        try {
            if (oneByOne) {
                // The earliest that they can be is the order worth testing
                ahead.get();
            }
            return step.get();
        }
        finally {
            ahead.get();
        }
    }

    /**
     * Begins a read whose answer may never be asked for.
     */
    public <T> Supplier<T> start(Supplier<T> read)
    {
        return oneByOne ? Suppliers.memoize(read::get) : submit(read, task -> THREADS.newThread(task).start());
    }

    private static boolean tryAhead(Runnable read)
    {
        try {
            read.run();
            return true;
        }
        catch (RuntimeException e) {
            log.debug(e, "Could not read ahead");
            return false;
        }
    }

    private static <T> Supplier<T> submit(Supplier<T> request, Executor threads)
    {
        CompletableFuture<T> reply = CompletableFuture.supplyAsync(request, Context.current().wrap(threads));
        return () -> {
            try {
                return reply.join();
            }
            catch (CompletionException e) {
                throwIfUnchecked(e.getCause() == null ? e : e.getCause());
                throw e;
            }
        };
    }
}
