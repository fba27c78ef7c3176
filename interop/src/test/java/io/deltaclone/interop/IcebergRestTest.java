package io.deltaclone.interop;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import io.deltaclone.interop.FaultyProxy.Request;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Lake;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

/**
 * Iceberg's reference server, judged by Trino's Iceberg connector as the catalog {@code rest}. Only our connector's requests pass the proxy
 * and the gateway. In the statements, # stands for a schema that both catalogs have; it starts with {@code rest.#.t}, of ids 1 and 2.
 */
@TestInstance(PER_CLASS)
@Execution(SAME_THREAD)
abstract class IcebergRestTest
{
    static final Predicate<Request> REGISTER = request -> request.path().endsWith("/register");
    static final Predicate<Request> COMMIT = request -> request.method().equals("POST") && request.path().contains("/tables/");
    private static final String RULES =
            """
            {"schemas": [{"user": "stranger", "owner": false}, {"owner": true}], "tables": [
              {"user": "stranger", "privileges": []},
              {"user": "reader", "privileges": ["SELECT"]},
              {"user": "filtered", "privileges": ["SELECT"], "filter": "id = 1"},
              {"user": "masked", "privileges": ["SELECT"], "columns": [{"name": "id", "mask": "0"}]},
              {"privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP"]}]}
            """;
    private static final Supplier<IcebergRest> SERVER = Suppliers.memoize(IcebergRestTest::startServer);

    final RestGateway gateway = new RestGateway(SERVER.get().uri());
    final FaultyProxy proxy = FaultyProxy.delaying(gateway.uri(), Duration.ZERO);
    final Client lake = host(Map.of(
            "fs.local.enabled", "true",
            "local.location", "/",
            "iceberg.rest-catalog.nested-namespace-enabled", "true"));
    private String schema = "";

    private static IcebergRest startServer()
    {
        IcebergRest server = IcebergRest.onDisk();
        Lake.shared().addIcebergCatalog("rest", Map.of(
                "iceberg.catalog.type", "rest",
                "iceberg.rest-catalog.uri", server.uri().toString(),
                "iceberg.rest-catalog.nested-namespace-enabled", "true",
                "iceberg.extended-statistics.collect-on-write", "false",
                "iceberg.allowed-extra-properties", "gc.enabled",
                "iceberg.security", "file",
                "security.config-file", writeRules().toString()));
        return server;
    }

    private static Path writeRules()
    {
        try {
            return Files.writeString(Workspace.newFolder("rules").resolve("rules.json"), RULES);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    final Client host(Map<String, String> settings)
    {
        String name = "rest_host_" + randomNameSuffix();
        Path file = IcebergRest.catalogFile(ImmutableMap.<String, String>builder()
                .putAll(RestGateway.catalogProperties(proxy.endpoint()))
                .putAll(settings)
                .buildKeepingLast());
        Lake.shared().addCatalog(name, Map.of(
                "delta.clone.iceberg-catalogs", "REST = " + file,
                "delta.clone.registry-location", Lake.shared().newLocation(),
                "delta.register-table-procedure.enabled", "false",
                "delta.vacuum.min-retention", "0s"));
        return new Client(name);
    }

    @AfterAll
    void stop()
            throws IOException
    {
        proxy.close();
        gateway.close();
    }

    @BeforeEach
    void createSource()
    {
        schema = "s_" + randomNameSuffix();
        run("CREATE SCHEMA #", "CREATE SCHEMA rest.#", "CREATE TABLE rest.#.t AS SELECT * FROM (VALUES 1, 2) v(id)");
    }

    @AfterEach
    void mend()
    {
        proxy.reset();
        gateway.editReplies(_ -> {});
    }

    /**
     * Iceberg's own client, for what Trino's connector can't do. It reaches no file.
     */
    final void asAnotherEngine(Consumer<RESTCatalog> work)
    {
        try (RESTCatalog catalog = new RESTCatalog()) {
            catalog.initialize("rest", Map.of("uri", SERVER.get().uri().toString(), "io-impl", InMemoryFileIO.class.getName()));
            work.accept(catalog);
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    final TableIdentifier identifier(String table)
    {
        return TableIdentifier.of(schema, table);
    }

    final void changeRefs(UnaryOperator<ManageSnapshots> change)
    {
        asAnotherEngine(catalog -> change.apply(catalog.loadTable(identifier("t")).manageSnapshots()).commit());
    }

    final long currentSnapshot()
    {
        return (long) lake.value(sql("SELECT snapshot_id FROM rest.#.\"t$refs\" WHERE name = 'main'"));
    }

    final String sql(String text)
    {
        return text.replace("#", schema);
    }

    final void run(String... statements)
    {
        List.of(statements).forEach(this::rows);
    }

    final List<List<Object>> rows(String query)
    {
        return lake.rows(sql(query));
    }

    final List<Object> ids(String table)
    {
        return lake.ids(sql(table));
    }

    final Object status(String clone)
    {
        return lake.status(schema + "." + clone);
    }

    final List<Object> tags()
    {
        return lake.column(sql("SELECT snapshot_id FROM rest.#.\"t$refs\" WHERE type = 'TAG'"));
    }

    final Path folder(String table)
    {
        return Path.of(StoragePath.parse(lake.location(sql("rest.#." + table))).path());
    }
}
