package io.deltaclone.interop;

import com.google.common.reflect.Reflection;
import com.google.inject.Binder;
import com.google.inject.Key;
import com.google.inject.Module;
import com.google.inject.Provider;
import io.deltaclone.testing.Connectors;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.StorageSpy.Event;
import io.trino.metadata.HandleResolver;
import io.trino.server.PluginClassLoader;
import io.trino.spi.connector.ConnectorFactory;
import io.trino.spi.security.ConnectorIdentity;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.util.Arrays;
import java.util.List;

import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;

/**
 * The plugin's jar as it was released in 0.1.0, in the shared cluster. It runs on today's libraries, and on no class of today's plugin
 * but the one that lies in Iceberg's package.
 */
final class FirstRelease
{
    /**
     * The connector is told a catalog's name without this ending. One catalog can so be served by both releases at once.
     */
    static final String SUFFIX = "_old";
    static final String CONNECTOR = "first_release";

    private static final String STORAGE_PACKAGE = "io.deltaclone.storage";

    private final ClassLoader loader;
    private volatile StorageSpy.Listener listener = _ -> {};

    private FirstRelease(ClassLoader loader)
    {
        this.loader = loader;
    }

    static FirstRelease install()
    {
        try {
            URL jar = Workspace.checkout().resolve("interop/src/test/releases/0.1.0.jar").toUri().toURL();
            ClassLoader libraries = FirstRelease.class.getClassLoader();
            PluginClassLoader loader = new PluginClassLoader(CONNECTOR, List.of(jar), libraries, List.of(""), List.of("io.deltaclone."));
            Lake.shared().runner().getCoordinator().getInstance(Key.get(HandleResolver.class)).registerClassLoader(loader);
            FirstRelease release = new FirstRelease(loader);
            ConnectorFactory factory = release.load("io.deltaclone.DeltaCloneConnectorFactory").asSubclass(ConnectorFactory.class)
                    .getConstructor(Module.class)
                    .newInstance((Module) binder -> release.watchStorage(binder, release.load(STORAGE_PACKAGE + ".StorageFactory")));
            Connectors.install(CONNECTOR, factory, name -> name.substring(0, name.length() - SUFFIX.length()));
            return release;
        }
        catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException("The released jar did not load", e);
        }
    }

    /**
     * Shows the listener each call to storage, as {@link StorageSpy} does for today's classes.
     */
    void listen(StorageSpy.Listener listener)
    {
        this.listener = listener;
    }

    private <T> void watchStorage(Binder binder, Class<T> factoryType)
    {
        Provider<?> factory = binder.getProvider(load(STORAGE_PACKAGE + ".CatalogStorageFactory"));
        newOptionalBinder(binder, factoryType).setBinding().toInstance(watch(factoryType, factory, ""));
    }

    private <T> T watch(Class<T> type, Provider<?> target, String origin)
    {
        return Reflection.newProxy(type, (_, method, arguments) -> {
            String subject = origin + method.getName() + Arrays.toString(arguments);
            boolean canFail = List.of(method.getExceptionTypes()).contains(IOException.class) && !method.getName().equals("close");
            StorageSpy.Listener told = canFail ? listener : _ -> {};
            try {
                told.on(event(method.getName(), subject, false));
                Object result = method.invoke(target.get(), arguments);
                told.on(event(method.getName(), subject, true));
                Class<?> resultType = method.getReturnType();
                boolean reachesStorage = resultType.isInterface() && resultType.getPackageName().equals(STORAGE_PACKAGE);
                return reachesStorage ? watch(resultType, () -> result, subject) : result;
            }
            catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private static Event event(String method, String subject, boolean done)
    {
        return new Event(CONNECTOR, ConnectorIdentity.ofUser(CONNECTOR), method, subject, List.of(), done);
    }

    private Class<?> load(String name)
    {
        try {
            return loader.loadClass(name);
        }
        catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }
}
