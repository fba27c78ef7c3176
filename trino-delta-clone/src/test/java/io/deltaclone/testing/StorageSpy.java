package io.deltaclone.testing;

import com.google.common.reflect.Reflection;
import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provider;
import io.deltaclone.storage.CatalogStorageFactory;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.connector.ConnectorContext;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;

/**
 * Shows a test each call to the catalogs' storage, before and after it takes effect. The listener may block or throw.
 */
public final class StorageSpy
        implements Module
{
    /**
     * @param subject the paths and names that lead to the call
     */
    public record Event(String node, String method, String subject, boolean done) {}

    public interface Listener
    {
        void on(Event event)
                throws Exception;
    }

    private volatile Listener listener = _ -> {};

    public void listen(Listener listener)
    {
        this.listener = listener;
    }

    public void reset()
    {
        listen(_ -> {});
    }

    @Override
    public void configure(Binder binder)
    {
        Provider<CatalogStorageFactory> storages = binder.getProvider(CatalogStorageFactory.class);
        Provider<ConnectorContext> context = binder.getProvider(ConnectorContext.class);
        newOptionalBinder(binder, StorageFactory.class).setBinding()
                .toInstance(identity -> watch(Storage.class, storages.get().create(identity), context.get().getCurrentNode().getNodeIdentifier(), ""));
    }

    private <T> T watch(Class<T> type, Object target, String node, String origin)
    {
        return Reflection.newProxy(type, (_, method, arguments) -> {
            String subject = origin + (arguments == null ? "" : Arrays.toString(arguments));
            tell(method, new Event(node, method.getName(), subject, false));
            Object result;
            try {
                result = method.invoke(target, arguments);
            }
            catch (InvocationTargetException e) {
                throw e.getCause();
            }
            if (Set.of(LogStore.class, StagedFile.class, TrinoInputFile.class).contains(method.getReturnType())) {
                return watch(method.getReturnType(), result, node, subject + method.getName());
            }
            tell(method, new Event(node, method.getName(), subject, true));
            return result;
        });
    }

    // Only calls that can fail reach the store.
    private void tell(Method method, Event event)
            throws Exception
    {
        if (List.of(method.getExceptionTypes()).contains(IOException.class) && !event.method().equals("close")) {
            listener.on(event);
        }
    }
}
