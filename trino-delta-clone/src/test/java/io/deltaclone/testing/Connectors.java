package io.deltaclone.testing;

import io.trino.spi.Plugin;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Further copies of the connector in the shared cluster. Each knows only its own catalogs, as if it ran on another server.
 */
public final class Connectors
{
    private Connectors() {}

    /**
     * @param ownName from the name that Trino has for a catalog, the one that the connector is told
     */
    public static void install(String connectorName, ConnectorFactory factory, UnaryOperator<String> ownName)
    {
        ConnectorFactory renamed = new ConnectorFactory()
        {
            @Override
            public String getName()
            {
                return connectorName;
            }

            @Override
            public Connector create(String catalogName, Map<String, String> config, ConnectorContext context)
            {
                return factory.create(ownName.apply(catalogName), config, context);
            }
        };
        Lake.shared().runner().installPlugin(new Plugin()
        {
            @Override
            public Iterable<ConnectorFactory> getConnectorFactories()
            {
                return List.of(renamed);
            }
        });
    }

    /**
     * Adds a catalog on the local disk that may vacuum at once, and clone by location.
     */
    public static Client addCatalog(String name, String connectorName, Path metastore, Path registry, Map<String, String> properties)
    {
        Map<String, String> all = new HashMap<>(properties);
        all.putAll(Map.of(
                "hive.metastore", "file",
                "hive.metastore.catalog.dir", "file://" + metastore,
                "fs.local.enabled", "true",
                "local.location", "/",
                "delta.clone.registry-location", "file://" + registry,
                "delta.register-table-procedure.enabled", "true",
                "delta.vacuum.min-retention", "0s"));
        Lake.shared().runner().createCatalog(name, connectorName, all);
        return new Client(name);
    }

    /**
     * Adds a catalog of Trino's own Iceberg connector.
     */
    public static Client addIcebergCatalog(String name, Path metastore)
    {
        Lake.shared().addIcebergCatalog(name, Map.of(
                "iceberg.catalog.type", "TESTING_FILE_METASTORE",
                "hive.metastore.catalog.dir", "local://" + metastore,
                "iceberg.allowed-extra-properties", "gc.enabled"));
        return new Client(name).with("collect_extended_statistics_on_write", "false");
    }
}
