package io.deltaclone.interop;

import io.deltaclone.interop.FaultyProxy.Fault;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import io.unitycatalog.client.ApiException;
import io.unitycatalog.client.api.CatalogsApi;
import io.unitycatalog.client.api.TablesApi;
import io.unitycatalog.client.model.CreateCatalog;
import io.unitycatalog.client.model.TableInfo;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Three catalogs and Delta Kernel around a real Unity Catalog server, with a proxy that can lose its requests.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
abstract class CatalogManagedTest
{
    // A catalog of its own on the server, so that no other test's catalog can answer for its tables
    static final String CATALOG = "managed";
    static final String FEATURE = "MAP(ARRAY['delta.feature.catalogManaged'], ARRAY['supported'])";

    FaultyProxy proxy;
    Kernel kernel;
    // Its new tables are catalog-managed
    Client unity;
    // The same tables, as a second cluster has them. Its new tables are catalog-managed only on request
    Client second;
    Client hive;
    String schema;

    @BeforeAll
    void start()
            throws ApiException
    {
        UnityCatalog server = UnityCatalog.shared();
        kernel = new Kernel(server.uri(), CATALOG);
        proxy = FaultyProxy.delaying(server.uri(), Duration.ZERO);
        new CatalogsApi(server.client())
                .createCatalog(new CreateCatalog().name(CATALOG).storageRoot("file://" + Workspace.newFolder("managed")));
        Map<String, String> common = Map.of(
                "delta.clone.registry-location", "file://" + Workspace.newFolder("registry"),
                "delta.clone.accept-from", "managed,managed_hive",
                "delta.vacuum.min-retention", "0s");
        Map<String, String> properties = new HashMap<>(server.catalogProperties());
        properties.putAll(common);
        properties.putAll(Map.of("hive.metastore.unity.uri", proxy.endpoint(), "hive.metastore.unity.catalog-name", CATALOG));
        second = addCatalog("managed_second", properties);
        properties.put("delta.clone.catalog-managed-by-default", "true");
        unity = addCatalog("managed", properties);
        hive = addCatalog("managed_hive", common);
    }

    static Client addCatalog(String name, Map<String, String> properties)
    {
        Lake.shared().addCatalog(name, properties);
        return new Client(name);
    }

    @AfterAll
    void stop()
            throws IOException
    {
        kernel.close();
        // The proxy stays open: its catalogs outlive this class, and other tests' statements would wait for them
        proxy.reset();
    }

    @BeforeEach
    void newSchema()
    {
        proxy.reset();
        schema = "s" + randomNameSuffix();
        unity.run("CREATE SCHEMA " + schema);
        hive.run("CREATE SCHEMA " + schema);
    }

    String table(String name)
    {
        return schema + "." + name;
    }

    String create(String name, long id)
    {
        unity.run("CREATE TABLE %s AS SELECT BIGINT '%s' id".formatted(table(name), id));
        return table(name);
    }

    static String insert(String table, long id)
    {
        return "INSERT INTO %s VALUES %s".formatted(table, id);
    }

    TableInfo entry(String name)
            throws ApiException
    {
        return new TablesApi(UnityCatalog.shared().client()).getTable(CATALOG + "." + table(name), null, null);
    }

    List<String> logFiles(String table)
    {
        Path log = unity.folder(table).resolve("_delta_log");
        try {
            return Folders.files(log).stream().map(file -> log.relativize(file).toString()).sorted().toList();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<Long> publishedVersions(String table)
    {
        return logFiles(table).stream().filter(name -> name.matches("\\d+\\.json"))
                .map(name -> Long.valueOf(name.substring(0, 20)))
                .toList();
    }

    // The table's catalog goes away as soon as it has ratified the commit.
    void withoutPublishing(Runnable statement)
    {
        afterCommit(Fault.NONE, () -> Fault.DENY);
        statement.run();
        proxy.reset();
    }

    void atCommit(Supplier<Fault> fault)
    {
        AtomicBoolean met = new AtomicBoolean();
        proxy.inject(request -> isCommit(request) && !met.getAndSet(true) ? fault.get() : Fault.NONE);
    }

    void afterCommit(Fault ofCommit, Supplier<Fault> ofLaterRequests)
    {
        AtomicBoolean met = new AtomicBoolean();
        proxy.inject(request -> {
            if (met.get()) {
                return ofLaterRequests.get();
            }
            met.set(isCommit(request));
            return isCommit(request) ? ofCommit : Fault.NONE;
        });
    }

    static boolean isCommit(Request request)
    {
        return request.method().equals("POST") && request.path().matches(".*/delta/v1/.*/tables/[^/]+");
    }
}
