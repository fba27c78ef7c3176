package io.deltaclone.operation.call;

import io.deltaclone.protect.CloneCatalog;
import io.opentelemetry.context.Context;
import org.jspecify.annotations.Nullable;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.base.Throwables.throwIfUnchecked;
import static io.airlift.concurrent.Threads.daemonThreadsNamed;

/**
 * Works on several of a schema's tables at a time.
 */
public record TableWork(int concurrency, Runnable checkCancelled)
{
    public static TableWork of(Call call, CloneCatalog catalog)
    {
        return new TableWork(catalog.config().getTableConcurrency(), call.checkCancelled());
    }

    /**
     * As {@link #forEach}, with the results in the order of the items.
     */
    public <T, R> List<R> flatMap(List<T> items, Function<T, Stream<R>> work)
    {
        Map<Integer, List<R>> results = new ConcurrentSkipListMap<>();
        forEach(IntStream.range(0, items.size()).boxed().toList(), index -> results.put(index, work.apply(items.get(index)).toList()));
        return results.values().stream().flatMap(List::stream).toList();
    }

    /**
     * After a failure no more is begun, and it is thrown once nothing runs any more.
     */
    public <T> void forEach(Collection<T> items, Consumer<T> work)
    {
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        AtomicInteger done = new AtomicInteger();
        try (ExecutorService threads = Executors.newFixedThreadPool(concurrency, daemonThreadsNamed("delta-clone-schema-%s"))) {
            items.forEach(item -> Context.current().wrap(threads).execute(() -> {
                try {
                    if (failure.get() == null) {
                        checkCancelled.run();
                        work.accept(item);
                        done.incrementAndGet();
                    }
                }
                catch (Throwable e) {
                    failure.compareAndSet(null, e);
                }
            }));
        }
        Throwable first = failure.get();
        if (first != null) {
            throwIfUnchecked(first);
            throw new IllegalStateException(first);
        }
        // An interrupt drops the work that has not begun, and a part must not pass for the whole
        checkState(done.get() == items.size(), "The statement was interrupted");
    }
}
