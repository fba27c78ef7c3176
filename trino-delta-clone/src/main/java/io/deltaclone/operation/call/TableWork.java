package io.deltaclone.operation.call;

import io.deltaclone.protect.CloneCatalog;
import io.opentelemetry.context.Context;
import org.jspecify.annotations.Nullable;

import java.util.Collection;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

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
     * After a failure no more is begun, and it is thrown once nothing runs any more.
     */
    public <T> void forEach(Collection<T> items, Consumer<T> work)
    {
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        try (ExecutorService threads = Executors.newFixedThreadPool(concurrency, daemonThreadsNamed("delta-clone-schema-%s"))) {
            items.forEach(item -> Context.current().wrap(threads).execute(() -> {
                try {
                    if (failure.get() == null) {
                        checkCancelled.run();
                        work.accept(item);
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
    }
}
