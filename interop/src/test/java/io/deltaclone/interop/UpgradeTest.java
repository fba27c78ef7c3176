package io.deltaclone.interop;

import com.google.common.base.Suppliers;
import io.deltaclone.DeltaCloneConnectorFactory;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Connectors;
import io.deltaclone.testing.Folders;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Leases;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import static io.trino.testing.TestingNames.randomNameSuffix;

/**
 * Catalogs that release 0.1.0 and today's plugin both serve, on one metastore and one registry, as two clusters do during an upgrade.
 * Each test finds them empty.
 */
abstract class UpgradeTest
{
    /**
     * One catalog, as each release serves it.
     */
    record Catalog(Client old, Client current) {}

    static final FirstRelease FIRST_RELEASE = FirstRelease.install();

    private static final String CONNECTOR = "current_release";
    private static final Path ROOT = Lake.shared().folder().resolve("upgrade");
    private static final Map<String, Catalog> CATALOGS = new HashMap<>();
    private static final Supplier<Client> ICEBERG = Suppliers.memoize(
            () -> Connectors.addIcebergCatalog("rolling_iceberg", metastore("rolling")));

    static {
        Connectors.install(CONNECTOR, new DeltaCloneConnectorFactory(), UnaryOperator.identity());
    }

    Client old;
    Client current;

    @BeforeEach
    void emptyTheCatalogs()
            throws IOException
    {
        Folders.delete(ROOT);
        Map<String, String> properties = Map.of("delta.clone.peer-registries", "file://" + registry("rolling_peer"));
        Catalog catalog = withSchema(catalog("rolling", "rolling", properties));
        old = catalog.old();
        current = catalog.current();
    }

    @AfterEach
    void stopListening()
    {
        FIRST_RELEASE.listen(_ -> {});
    }

    /**
     * Has its own registry, and accepts the first catalog's clones.
     */
    static Catalog dev()
    {
        return withSchema(catalog("rolling_dev", "rolling_dev", Map.of("delta.clone.accept-from", "rolling")));
    }

    /**
     * Has its own registry, which the first catalog names as a peer.
     */
    static Catalog peer()
    {
        return withSchema(catalog("rolling_peer", "rolling_peer", Map.of()));
    }

    /**
     * The first catalog's tables and registry. Only that registry can tell it of other catalogs.
     */
    static Catalog alias()
    {
        return catalog("rolling_alias", "rolling", Map.of());
    }

    static Client iceberg()
    {
        return ICEBERG.get();
    }

    static Path registry(String catalog)
    {
        return ROOT.resolve("registries").resolve(catalog);
    }

    static Path newFolder()
    {
        return ROOT.resolve("external").resolve(randomNameSuffix());
    }

    static void lapseLeases()
    {
        Leases.lapse(ROOT.resolve("registries"));
    }

    private static Path metastore(String catalog)
    {
        return ROOT.resolve("tables").resolve(catalog);
    }

    private static Catalog catalog(String name, String owner, Map<String, String> properties)
    {
        // These tests compare and delete registries, which writes in the background would disturb
        Map<String, String> current = new HashMap<>(properties);
        current.put("delta.clone.operations-retention", "0s");
        return CATALOGS.computeIfAbsent(name, _ -> new Catalog(
                Connectors.addCatalog(name + FirstRelease.SUFFIX, FirstRelease.CONNECTOR, metastore(owner), registry(owner), properties),
                Connectors.addCatalog(name, CONNECTOR, metastore(owner), registry(owner), current)));
    }

    // Each client of a file metastore remembers its listings until it writes something itself
    private static Catalog withSchema(Catalog catalog)
    {
        catalog.old().run("CREATE SCHEMA main");
        catalog.current().run("CREATE SCHEMA spare");
        return catalog;
    }
}
