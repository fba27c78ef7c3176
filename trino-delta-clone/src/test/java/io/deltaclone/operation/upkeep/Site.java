package io.deltaclone.operation.upkeep;

import com.google.common.io.Closer;
import io.deltaclone.DeltaCloneConnectorFactory;
import io.deltaclone.testing.Client;
import io.deltaclone.testing.Connectors;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.StorageSpy;

import javax.management.JMException;
import javax.management.ObjectName;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

import static io.trino.testing.TestingNames.randomNameSuffix;

/**
 * One metastore and one registry, and the clusters that serve them under one catalog name. Each cluster is a copy of the connector that
 * shares no memory with the others.
 */
final class Site
        implements AutoCloseable
{
    final String name = "site_" + randomNameSuffix();
    final Path folder = Lake.shared().folder().resolve(name);
    final Path registry = folder.resolve("registry");

    private final Closer clusters = Closer.create();

    Client start(Map<String, String> properties)
    {
        return start(new StorageSpy(), properties);
    }

    Client start(StorageSpy spy, Map<String, String> properties)
    {
        String cluster = name + "_" + randomNameSuffix();
        Connectors.install(cluster, new DeltaCloneConnectorFactory(spy), _ -> name);
        Client client = Connectors.addCatalog(cluster, cluster, folder.resolve("tables"), registry, properties);
        clusters.register(() -> stop(client));
        if (Files.notExists(folder.resolve("tables/main"))) {
            client.run("CREATE SCHEMA main");
        }
        return client;
    }

    /**
     * The properties of a catalog with these rules for tables.
     */
    Map<String, String> withRules(String tables)
            throws IOException
    {
        Path rules = Files.writeString(Files.createDirectories(folder).resolve("rules.json"),
                """
                {"tables": [{"schema": "system", "privileges": ["SELECT"]}, %s], "schemas": [],
                 "functions": [{"privileges": ["EXECUTE"]}], "procedures": [{"privileges": ["EXECUTE"]}]}""".formatted(tables));
        return Map.of("delta.security", "file", "security.config-file", rules.toString());
    }

    static void stop(Client cluster)
    {
        Lake.shared().runner().getCoordinator().getConnector(cluster.catalog()).shutdown();
    }

    /**
     * An attribute of the MBean of the first cluster that was started.
     */
    Object statistic(String attribute)
    {
        try {
            return ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName("deltaclone.clone.progress:type=CloneStats,name=" + name), attribute);
        }
        catch (JMException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close()
            throws IOException
    {
        clusters.close();
    }
}
