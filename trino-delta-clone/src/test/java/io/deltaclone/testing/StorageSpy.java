package io.deltaclone.testing;

import com.google.common.reflect.Reflection;
import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provider;
import io.deltaclone.catalog.MetastoreClients;
import io.deltaclone.storage.LogStore;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.storage.stores.CatalogStorageFactory;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoInputStream;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.security.ConnectorIdentity;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static com.google.common.base.Throwables.throwIfInstanceOf;
import static com.google.common.base.Throwables.throwIfUnchecked;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.trino.plugin.hive.HiveErrorCode.HIVE_METASTORE_ERROR;

/**
 * Shows a test each call to the catalogs' storage and metastores, before and after it takes effect. The listener may block or throw.
 * A stream that such a call returns adds one event: {@code read}, {@code write} or {@code endListing}.
 */
public final class StorageSpy
        implements Module
{
    /**
     * @param subject the paths and names that lead to the call
     * @param paths the files or folders that it acts on; none for a call to the metastore
     */
    public record Event(String node, ConnectorIdentity identity, String method, String subject, List<StoragePath> paths, boolean done)
    {
        public String user()
        {
            return identity.getUser();
        }

        /**
         * Tells apart the statements of one user: see {@link Workbench#run(String, String)}.
         */
        public String label()
        {
            return identity.getExtraCredentials().getOrDefault(LABEL, "");
        }

        public boolean isToMetastore()
        {
            return subject.startsWith("metastore");
        }

        /**
         * Whether others can see an effect of the call. A staged file has none until it is published.
         */
        public boolean isWrite()
        {
            return isToMetastore() ? !method.startsWith("get") : STORAGE_WRITE.matcher(method).lookingAt();
        }
    }

    private record Subject(String text, List<StoragePath> paths)
    {
        Subject then(String method, Object[] arguments)
        {
            if (arguments == null) {
                return this;
            }
            List<StoragePath> given = Arrays.stream(arguments).flatMap(Subject::pathsIn).toList();
            return new Subject(text + Arrays.toString(arguments), switch (method) {
                case "logStore" -> List.of(given.getFirst().child("_delta_log"));
                case "stageCommit" -> List.of(paths.getFirst().child("%020d.json".formatted(arguments[0])));
                case "open", "stage" -> given.isEmpty() ? List.of(paths.getFirst().child((String) arguments[0])) : given;
                default -> given.isEmpty() ? paths : given;
            });
        }

        private static Stream<StoragePath> pathsIn(Object argument)
        {
            return switch (argument) {
                case StoragePath path -> Stream.of(path);
                case StoredFile file -> Stream.of(file.path());
                case Collection<?> many -> many.stream().flatMap(Subject::pathsIn);
                case null, default -> Stream.of();
            };
        }
    }

    public interface Listener
    {
        void on(Event event)
                throws Exception;
    }

    static final String LABEL = "label";

    private static final Pattern STORAGE_WRITE = Pattern.compile("publish|copy|tryCopy|link|delete");
    private static final Set<Class<?>> WATCHED_RESULTS = Set.of(LogStore.class, StagedFile.class, TrinoInputFile.class, TrinoInput.class);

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
        Provider<HiveMetastoreFactory> metastores = binder.getProvider(HiveMetastoreFactory.class);
        Provider<ConnectorContext> context = binder.getProvider(ConnectorContext.class);
        Function<ConnectorIdentity, Caller> callers = identity -> new Caller(context.get().getCurrentNode().getNodeIdentifier(), identity);
        newOptionalBinder(binder, StorageFactory.class).setBinding()
                .toInstance(identity -> callers.apply(identity).watch(Storage.class, storages.get().create(identity), new Subject("", List.of())));
        newOptionalBinder(binder, MetastoreClients.class).setBinding()
                .toInstance(identity -> callers.apply(identity).watch(metastores.get().createMetastore(Optional.of(identity))));
    }

    private final class Caller
    {
        private final String node;
        private final ConnectorIdentity identity;

        Caller(String node, ConnectorIdentity identity)
        {
            this.node = node;
            this.identity = identity;
        }

        HiveMetastore watch(HiveMetastore target)
        {
            return Reflection.newProxy(HiveMetastore.class, (_, method, arguments) -> {
                Subject subject = new Subject("metastore" + Arrays.toString(arguments), List.of());
                try {
                    tell(method.getName(), subject, false);
                    Object result = invoke(target, method, arguments);
                    tell(method.getName(), subject, true);
                    return result;
                }
                catch (IOException e) {
                    // As each of Trino's clients reports a broken connection
                    throw new TrinoException(HIVE_METASTORE_ERROR, e.getMessage(), e);
                }
            });
        }

        <T> T watch(Class<T> type, Object target, Subject origin)
        {
            return Reflection.newProxy(type, (_, method, arguments) -> {
                String name = method.getName();
                Subject subject = origin.then(name, arguments);
                // Only calls that can fail reach the store
                boolean reachesStore = List.of(method.getExceptionTypes()).contains(IOException.class) && !name.equals("close");
                if (reachesStore) {
                    tell(name, subject, false);
                }
                Object result = invoke(target, method, arguments);
                if (WATCHED_RESULTS.contains(method.getReturnType())) {
                    return watch(method.getReturnType(), result, new Subject(subject.text() + name, subject.paths()));
                }
                if (reachesStore) {
                    tell(name, subject, true);
                }
                return switch (result) {
                    case Stream<?> listing -> watch(listing, subject);
                    case TrinoInputStream input -> watch(input, subject);
                    case OutputStream output -> watch(output, subject);
                    case null, default -> result;
                };
            });
        }

        private Stream<?> watch(Stream<?> listing, Subject subject)
        {
            Stream<?> end = Stream.of(subject).filter(_ -> {
                try {
                    tell("endListing", subject, false);
                    return false;
                }
                catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            return Stream.concat(listing, end);
        }

        private TrinoInputStream watch(TrinoInputStream input, Subject subject)
        {
            AtomicBoolean begun = new AtomicBoolean();
            return new TrinoInputStream()
            {
                @Override
                public long getPosition()
                        throws IOException
                {
                    return input.getPosition();
                }

                @Override
                public void seek(long position)
                        throws IOException
                {
                    input.seek(position);
                }

                @Override
                public int read()
                        throws IOException
                {
                    tellOnce(begun, "read", subject);
                    return input.read();
                }

                @Override
                public int read(byte[] buffer, int offset, int length)
                        throws IOException
                {
                    tellOnce(begun, "read", subject);
                    return input.read(buffer, offset, length);
                }

                @Override
                public void close()
                        throws IOException
                {
                    input.close();
                }
            };
        }

        private OutputStream watch(OutputStream output, Subject subject)
        {
            AtomicBoolean begun = new AtomicBoolean();
            return new FilterOutputStream(output)
            {
                @Override
                public void write(byte[] buffer, int offset, int length)
                        throws IOException
                {
                    tellOnce(begun, "write", subject);
                    output.write(buffer, offset, length);
                }
            };
        }

        private void tellOnce(AtomicBoolean told, String method, Subject subject)
                throws IOException
        {
            if (!told.getAndSet(true)) {
                tell(method, subject, false);
            }
        }

        private void tell(String method, Subject subject, boolean done)
                throws IOException
        {
            try {
                listener.on(new Event(node, identity, method, subject.text(), subject.paths(), done));
            }
            catch (Exception e) {
                throwIfInstanceOf(e, IOException.class);
                throwIfUnchecked(e);
                throw new IllegalStateException(e);
            }
        }

        private static Object invoke(Object target, Method method, Object[] arguments)
                throws Throwable
        {
            try {
                return method.invoke(target, arguments);
            }
            catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
    }
}
