package io.deltaclone.write;

import com.google.common.reflect.Reflection;
import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provider;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.OutcomeUnknownException;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.stores.CatalogStorageFactory;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;

/**
 * Makes a catalog's storage fail once, when told to.
 */
final class WriteFaults
        implements Module
{
    enum CommitFault
    {
        REFUSED,
        ANSWER_LOST,
    }

    private interface Outcome
    {
        Object of(Method method, Callable<Object> call)
                throws Exception;
    }

    private final AtomicInteger filesUntilFault = new AtomicInteger();
    private final AtomicReference<CommitFault> commitFault = new AtomicReference<>();

    /**
     * The writer of that file, counted from 1 over all nodes, gets an error after the file has appeared.
     */
    void failFile(int number)
    {
        filesUntilFault.set(number);
    }

    void failCommit(CommitFault fault)
    {
        commitFault.set(fault);
    }

    @Override
    public void configure(Binder binder)
    {
        Provider<CatalogStorageFactory> storages = binder.getProvider(CatalogStorageFactory.class);
        newOptionalBinder(binder, StorageFactory.class).setBinding().toInstance(identity -> intercept(Storage.class, storages.get().create(identity), this::onStorage));
    }

    private Object onStorage(Method method, Callable<Object> call)
            throws Exception
    {
        return switch (method.getName()) {
            case "stage" -> intercept(StagedFile.class, call.call(), this::onFile);
            case "logStore" -> intercept(LogStore.class, call.call(), this::onStorage);
            case "stageCommit" -> intercept(StagedFile.class, call.call(), this::onCommit);
            default -> call.call();
        };
    }

    private Object onFile(Method method, Callable<Object> call)
            throws Exception
    {
        Object result = call.call();
        if (method.getName().equals("publish") && filesUntilFault.decrementAndGet() == 0) {
            throw new IOException("injected fault");
        }
        return result;
    }

    private Object onCommit(Method method, Callable<Object> call)
            throws Exception
    {
        CommitFault fault = method.getName().equals("publishIfAbsent") ? commitFault.getAndSet(null) : null;
        if (fault == CommitFault.REFUSED) {
            throw new IOException("injected fault");
        }
        Object result = call.call();
        if (fault == CommitFault.ANSWER_LOST) {
            throw new OutcomeUnknownException("injected fault", new IOException());
        }
        return result;
    }

    private static <T> T intercept(Class<T> type, Object target, Outcome outcome)
    {
        return Reflection.newProxy(type, (_, method, arguments) -> {
            try {
                return outcome.of(method, () -> method.invoke(target, arguments));
            }
            catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }
}
