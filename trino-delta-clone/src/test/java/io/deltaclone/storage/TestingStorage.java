package io.deltaclone.storage;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Injector;
import io.airlift.bootstrap.Bootstrap;
import io.airlift.bootstrap.LifeCycleManager;
import io.deltaclone.storage.object.FileCache;
import io.deltaclone.storage.stores.StorageModule;
import io.trino.filesystem.TrinoInputFile;
import io.trino.plugin.base.ConnectorContextModule;
import io.trino.plugin.base.jmx.ConnectorObjectNameGeneratorModule;
import io.trino.plugin.base.jmx.MBeanServerModule;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.testing.TestingConnectorContext;
import org.weakref.jmx.guice.MBeanModule;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A catalog's storage without the rest of the connector, and shorthands for small files.
 */
public final class TestingStorage
        implements AutoCloseable
{
    private final Injector injector;

    public TestingStorage(Map<String, String> catalogProperties)
    {
        String catalog = "storage_" + randomNameSuffix();
        ConnectorContext context = new TestingConnectorContext();
        injector = new Bootstrap(
                new MBeanModule(),
                new MBeanServerModule(),
                new ConnectorObjectNameGeneratorModule("io.deltaclone", "deltaclone"),
                new ConnectorContextModule(catalog, context),
                new StorageModule(catalog, context))
                .doNotInitializeLogging()
                .disableSystemProperties()
                .quiet()
                .setRequiredConfigurationProperties(catalogProperties)
                .initialize();
    }

    public static Map<String, String> localProperties(Path root)
    {
        return Map.of("fs.local.enabled", "true", "local.location", root.toString());
    }

    public static Map<String, String> cacheProperties(Path folder)
    {
        return Map.of("fs.cache.enabled", "true", "fs.cache.directories", folder.toString(), "fs.cache.max-sizes", "100MB");
    }

    public static Map<String, String> with(Map<String, String> properties, Map<String, String> overrides)
    {
        return ImmutableMap.<String, String>builder().putAll(properties).putAll(overrides).buildKeepingLast();
    }

    public Storage storage()
    {
        return storage(ConnectorIdentity.ofUser("user"));
    }

    public Storage storage(ConnectorIdentity identity)
    {
        return injector.getInstance(StorageFactory.class).create(identity);
    }

    public FileCache cache()
    {
        return injector.getInstance(FileCache.class);
    }

    @Override
    public void close()
    {
        injector.getInstance(LifeCycleManager.class).stop();
    }

    public static void write(Storage storage, StoragePath path, byte[] content)
            throws IOException
    {
        try (StagedFile file = storage.stage(path, newSimpleAggregatedMemoryContext())) {
            file.output().write(content);
            file.publish();
        }
    }

    public static boolean commit(LogStore log, long version, byte[] content)
            throws IOException
    {
        try (StagedFile file = log.stageCommit(version)) {
            file.output().write(content);
            return file.publishIfAbsent();
        }
    }

    public static byte[] read(TrinoInputFile file)
            throws IOException
    {
        try (InputStream input = file.newStream()) {
            return input.readAllBytes();
        }
    }

    /**
     * The paths of all files below the folder, relative to it.
     */
    public static List<String> list(Storage storage, StoragePath folder)
            throws IOException
    {
        try (Stream<StoredFile> files = storage.list(folder)) {
            return files.map(file -> folder.relativize(file.path()).orElseThrow()).sorted().toList();
        }
    }

    public static List<String> names(List<StoredFile> files)
    {
        return files.stream().map(file -> file.path().name()).toList();
    }

    public static String commitName(long version)
    {
        return "%020d.json".formatted(version);
    }

    public static byte[] bytes(String text)
    {
        return text.getBytes(UTF_8);
    }

    public static byte[] randomBytes(long seed, int size)
    {
        byte[] bytes = new byte[size];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }
}
