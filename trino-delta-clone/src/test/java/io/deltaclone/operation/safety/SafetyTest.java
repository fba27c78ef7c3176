package io.deltaclone.operation.safety;

import io.deltaclone.DeltaCloneConnectorFactory;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Connectors;
import io.deltaclone.testing.Crash;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Leases;
import io.deltaclone.testing.StorageSpy;
import io.deltaclone.testing.StorageSpy.Event;
import io.trino.testing.QueryFailedException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * For tests that crash statements, damage registries or maintain whole catalogs. They share catalogs on the shared cluster,
 * and each finds them empty but for the schema {@code main}.
 */
abstract class SafetyTest
{
    static final StorageSpy SPY = new StorageSpy();
    static final String ADMINISTRATOR = "keeper";

    private static final String CONNECTOR = "watched";
    private static final Path ROOT = Lake.shared().folder().resolve(CONNECTOR);
    private static final Map<String, Client> CATALOGS = new HashMap<>();

    static {
        Connectors.install(CONNECTOR, new DeltaCloneConnectorFactory(SPY), UnaryOperator.identity());
    }

    private final Set<String> metastoresInUse = new HashSet<>();

    Client home;

    @BeforeEach
    void emptyTheCatalogs()
            throws IOException
    {
        Folders.delete(ROOT);
        home = catalog("home", Map.of());
    }

    @AfterEach
    void stopListening()
    {
        SPY.reset();
    }

    /**
     * Accepts the clones of {@code home}.
     */
    Client stage()
    {
        return catalog("stage", Map.of("delta.clone.accept-from", "home"));
    }

    /**
     * Has nothing to do with {@code home}.
     */
    Client far()
    {
        return catalog("far", Map.of());
    }

    /**
     * The tables and registry of {@code home}, under a name that no catalog accepts clones from.
     */
    Client alias()
    {
        return catalog("home_alias", "home", registry("home"), Map.of());
    }

    /**
     * Trino's own Iceberg connector, on the metastore of {@code home}.
     */
    Client iceberg()
    {
        return CATALOGS.computeIfAbsent("home_iceberg", name -> Connectors.addIcebergCatalog(name, metastore("home")));
    }

    /**
     * Allows shallow Iceberg clones of its Delta tables.
     */
    Client lendingToIceberg()
    {
        return catalog("lending", Map.of("delta.clone.as-iceberg.shallow-enabled", "true"));
    }

    Client catalog(String name, Map<String, String> properties)
    {
        return catalog(name, name, registry(name), properties);
    }

    /**
     * The first test to name a catalog settles its properties.
     */
    Client catalog(String name, String metastoreOf, Path registry, Map<String, String> properties)
    {
        Map<String, String> all = new HashMap<>(properties);
        all.put("delta.clone.administrators", "nobody," + ADMINISTRATOR);
        // These tests count calls and compare files, which writes in the background would disturb
        all.put("delta.clone.operations-retention", "0s");
        Client client = CATALOGS.computeIfAbsent(name, _ -> Connectors.addCatalog(name, CONNECTOR, metastore(metastoreOf), registry, all));
        if (metastoresInUse.add(metastoreOf)) {
            client.run("CREATE SCHEMA " + Lake.SCHEMA);
        }
        return client;
    }

    static Path metastore(String catalog)
    {
        return ROOT.resolve("tables").resolve(catalog);
    }

    static Path registry(String catalog)
    {
        return ROOT.resolve("registries").resolve(catalog).resolve("registry");
    }

    /**
     * A path that does not exist yet, outside every schema.
     */
    static Path newFolder()
            throws IOException
    {
        return Files.createDirectories(ROOT.resolve("external")).resolve(randomNameSuffix());
    }

    static List<Path> claims()
            throws IOException
    {
        return Folders.files(registry("home").resolve("claims"));
    }

    /**
     * The server dies at that moment of the statement, and is back once its leases have lapsed.
     */
    static void crash(Client client, String statement, Predicate<Event> moment)
    {
        Crash crash = new Crash(moment);
        SPY.listen(crash);
        assertThatThrownBy(() -> client.run(statement)).isInstanceOf(QueryFailedException.class);
        SPY.reset();
        assertThat(crash.happened()).as("the statement got as far as the crash").isTrue();
        Leases.lapse(ROOT.resolve("registries"));
    }

    /**
     * The operation of each dropped table of {@code home} that can be brought back for at least a day, by name.
     */
    Map<Object, Object> recoverableForADay()
    {
        Map<Object, Object> operations = new HashMap<>();
        home.rows("SELECT table_name, operation FROM system.dropped_tables WHERE recoverable_until >= dropped_at + INTERVAL '1' DAY")
                .forEach(row -> operations.put(row.getFirst(), row.getLast()));
        return operations;
    }

    static List<Object> row(Object... values)
    {
        return Arrays.asList(values);
    }
}
