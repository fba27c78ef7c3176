package io.deltaclone.testing;

import com.google.inject.Module;
import com.google.inject.util.Modules;
import io.deltaclone.DeltaCloneConnectorFactory;
import io.deltaclone.DeltaClonePlugin;
import io.deltaclone.storage.StoragePath;
import io.trino.Session;
import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.spi.ErrorCode;
import io.trino.spi.connector.ConnectorFactory;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryFailedException;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.base.Throwables.throwIfUnchecked;
import static com.google.common.io.MoreFiles.deleteRecursively;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static io.deltaclone.DeltaCloneConnectorFactory.CONNECTOR_NAME;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static io.trino.testing.TestingSession.testSessionBuilder;

/**
 * A Trino cluster in this JVM, with the catalogs {@code lake} and {@code tpch}. Its session starts in {@code lake.main}.
 * Each catalog of this connector has its own file metastore, in a temporary folder that goes when the cluster does.
 */
public final class Lake
        implements AutoCloseable
{
    public static final String CATALOG = "lake";
    public static final String SCHEMA = "main";

    // Half of a small query's time goes into the requests that a node sends to itself
    private static final Map<String, String> FEWER_REQUESTS = Map.of(
            "distributed-sort", "false",
            "exchange.acknowledge-pages", "false",
            "http-server.compression.enabled", "false",
            "internal-communication.http2.enabled", "false");

    private static Lake shared;

    private final DistributedQueryRunner runner;
    private final Path folder;
    private final Set<String> icebergCatalogs = new HashSet<>();

    private Lake(DistributedQueryRunner runner, Path folder)
    {
        this.runner = runner;
        this.folder = folder;
    }

    /**
     * One for the whole JVM, for tests that keep to their own schemas and catalogs. Don't close it.
     */
    public static synchronized Lake shared()
    {
        if (shared == null) {
            shared = builder().build();
            Path folder = shared.folder;
            Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(folder)));
        }
        return shared;
    }

    public static Builder builder()
    {
        return new Builder();
    }

    public DistributedQueryRunner runner()
    {
        return runner;
    }

    /**
     * Holds the metastores, the managed tables and the registry; tests may add to it.
     */
    public Path folder()
    {
        return folder;
    }

    /**
     * A {@code file:} location that does not exist yet.
     */
    public String newLocation()
    {
        return "file://" + folder.resolve("external").resolve(randomNameSuffix());
    }

    /**
     * Creates a schema in {@code lake} and returns a session that starts in it.
     */
    public Session newSchema()
    {
        return newSchema(CATALOG);
    }

    public Session newSchema(String catalog)
    {
        String schema = "s_" + randomNameSuffix();
        runner.execute("CREATE SCHEMA %s.%s".formatted(catalog, schema));
        return Session.builder(runner.getDefaultSession()).setCatalog(catalog).setSchema(schema).build();
    }

    /**
     * Adds a catalog of this connector. It shares the registry of {@code lake} unless the properties say otherwise.
     */
    public void addCatalog(String name, Map<String, String> properties)
    {
        Map<String, String> all = new HashMap<>(Map.of(
                "hive.metastore", "file",
                "fs.local.enabled", "true",
                "local.location", "/",
                "delta.clone.registry-location", "file://" + folder.resolve("registry"),
                // Tests count calls and compare files, which writes in the background would disturb
                "delta.clone.operations-retention", "0s",
                "delta.clone.fast-forward-enabled", "true",
                "delta.clone.as-iceberg.shallow-enabled", "true",
                "delta.register-table-procedure.enabled", "true"));
        all.putAll(properties);
        if (all.get("hive.metastore").equals("file")) {
            all.putIfAbsent("hive.metastore.catalog.dir", "file://" + folder.resolve(name));
        }
        runner.createCatalog(name, CONNECTOR_NAME, all);
    }

    /**
     * Adds the catalog {@code iceberg} on first use: Trino's own Iceberg connector, on the metastore of {@code lake}.
     */
    public synchronized Session inIceberg(Session session)
    {
        if (!icebergCatalogs.contains("iceberg")) {
            addIcebergCatalog("iceberg", Map.of("iceberg.catalog.type", "TESTING_FILE_METASTORE", "hive.metastore.catalog.dir", "local://" + folder.resolve(CATALOG)));
        }
        return Session.builder(session).setCatalog("iceberg").build();
    }

    public synchronized void addIcebergCatalog(String name, Map<String, String> properties)
    {
        if (icebergCatalogs.isEmpty()) {
            runner.installPlugin(new IcebergPlugin());
        }
        icebergCatalogs.add(name);
        Map<String, String> all = new HashMap<>(Map.of(
                "fs.local.enabled", "true",
                "local.location", "/",
                "iceberg.register-table-procedure.enabled", "true",
                "iceberg.expire-snapshots.min-retention", "0s",
                "iceberg.remove-orphan-files.min-retention", "0s"));
        all.putAll(properties);
        runner.createCatalog(name, "iceberg", all);
    }

    public MaterializedResult execute(String sql)
    {
        return runner.execute(sql);
    }

    public MaterializedResult execute(Session session, String sql)
    {
        return runner.execute(session, sql);
    }

    public List<List<Object>> rows(Session session, String sql)
    {
        return execute(session, sql).getMaterializedRows().stream().map(MaterializedRow::getFields).toList();
    }

    public Object value(Session session, String sql)
    {
        return execute(session, sql).getOnlyValue();
    }

    public ErrorCode errorCode(QueryFailedException failure)
    {
        return runner.getCoordinator().getDispatchManager().getQueryInfo(failure.getQueryId()).getErrorCode();
    }

    public String location(Session session, String table)
    {
        Matcher location = Pattern.compile("\n +location = '((?:[^']|'')*)'").matcher((String) value(session, "SHOW CREATE TABLE " + table));
        checkState(location.find(), "%s shows no location", table);
        return location.group(1).replace("''", "'");
    }

    /**
     * The folder of a table on the local disk.
     */
    public Path tableFolder(Session session, String table)
    {
        return Path.of(StoragePath.parse(location(session, table)).path());
    }

    @Override
    public void close()
    {
        runner.close();
    }

    private static void delete(Path folder)
    {
        try {
            deleteRecursively(folder, ALLOW_INSECURE);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static final class Builder
    {
        private final Map<String, Map<String, String>> catalogs = new LinkedHashMap<>(Map.of(CATALOG, new HashMap<>()));
        private final Map<String, String> serverProperties = new HashMap<>();
        private Consumer<DistributedQueryRunner.Builder<?>> runnerSetup = _ -> {};
        private Module module = Modules.EMPTY_MODULE;
        private int workers;

        private Builder() {}

        /**
         * Nodes beside the coordinator, which also works. None by default.
         */
        public Builder workers(int workers)
        {
            this.workers = workers;
            return this;
        }

        public Builder catalogProperty(String name, String value)
        {
            return catalog(CATALOG, Map.of(name, value));
        }

        /**
         * Adds a catalog of this connector, or more properties to one.
         */
        public Builder catalog(String name, Map<String, String> properties)
        {
            catalogs.computeIfAbsent(name, _ -> new HashMap<>()).putAll(properties);
            return this;
        }

        public Builder serverProperty(String name, String value)
        {
            serverProperties.put(name, value);
            return this;
        }

        /**
         * Installed in every catalog of this connector, on every node.
         */
        public Builder module(Module module)
        {
            this.module = module;
            return this;
        }

        public Builder runner(Consumer<DistributedQueryRunner.Builder<?>> setup)
        {
            runnerSetup = runnerSetup.andThen(setup);
            return this;
        }

        public Lake build()
        {
            DistributedQueryRunner runner = null;
            try {
                Path folder = Files.createTempDirectory("lake").toRealPath();
                DistributedQueryRunner.Builder<?> builder = DistributedQueryRunner.builder(testSessionBuilder().setCatalog(CATALOG).setSchema(SCHEMA).build());
                builder.setWorkerCount(workers);
                builder.addExtraProperties(workers == 0 ? FEWER_REQUESTS : Map.of());
                builder.addExtraProperties(serverProperties);
                builder.registerResource(() -> delete(folder));
                runnerSetup.accept(builder);
                runner = builder.build();
                runner.installPlugin(new TpchPlugin());
                runner.createCatalog("tpch", "tpch");
                runner.installPlugin(new DeltaClonePlugin()
                {
                    @Override
                    public Iterable<ConnectorFactory> getConnectorFactories()
                    {
                        return List.of(new DeltaCloneConnectorFactory(module));
                    }
                });
                Lake lake = new Lake(runner, folder);
                catalogs.forEach(lake::addCatalog);
                lake.execute("CREATE SCHEMA IF NOT EXISTS " + SCHEMA);
                return lake;
            }
            catch (Exception e) {
                if (runner != null) {
                    runner.close();
                }
                throwIfUnchecked(e);
                throw new IllegalStateException("Trino did not start", e);
            }
        }
    }
}
