package io.deltaclone;

import com.google.inject.Module;
import com.google.inject.util.Modules;
import io.airlift.bootstrap.Bootstrap;
import io.airlift.json.JsonModule;
import io.deltaclone.format.delta.managed.ManagingCatalogs;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.trino.DeltaCloneConnector;
import io.deltaclone.trino.clone.CloneModule;
import io.trino.plugin.base.ConnectorContextModule;
import io.trino.plugin.base.TypeDeserializerModule;
import io.trino.plugin.base.jmx.ConnectorObjectNameGeneratorModule;
import io.trino.plugin.base.jmx.MBeanServerModule;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import org.weakref.jmx.guice.MBeanModule;

import java.util.Map;

import static io.trino.plugin.base.Versions.checkStrictSpiVersionMatch;

public class DeltaCloneConnectorFactory
        implements ConnectorFactory
{
    public static final String CONNECTOR_NAME = "delta_lake_clone";

    private final Module extension;
    private final CatalogDirectory catalogs = new CatalogDirectory();
    private final ManagingCatalogs managingCatalogs = new ManagingCatalogs();

    public DeltaCloneConnectorFactory()
    {
        this(Modules.EMPTY_MODULE);
    }

    /**
     * @param extension installed beside the connector's own modules
     */
    public DeltaCloneConnectorFactory(Module extension)
    {
        this.extension = extension;
    }

    @Override
    public String getName()
    {
        return CONNECTOR_NAME;
    }

    @Override
    public Connector create(String catalogName, Map<String, String> config, ConnectorContext context)
    {
        checkStrictSpiVersionMatch(context, this);
        if (Boolean.parseBoolean(config.get("fs.hadoop.enabled"))) {
            throw new TrinoException(StandardErrorCode.CONFIGURATION_INVALID, "Catalog %s has fs.hadoop.enabled=true, but this connector has no Hadoop. Use fs.s3.enabled, fs.azure.enabled, fs.gcs.enabled or fs.local.enabled instead".formatted(catalogName));
        }
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            return new Bootstrap(
                    "io.trino.bootstrap.catalog." + catalogName,
                    new MBeanModule(),
                    new MBeanServerModule(),
                    new ConnectorObjectNameGeneratorModule("io.deltaclone", "deltaclone"),
                    new JsonModule(),
                    new TypeDeserializerModule(),
                    new ConnectorContextModule(catalogName, context),
                    new DeltaCloneModule(catalogName, context),
                    new CloneModule(catalogs),
                    binder -> binder.bind(ManagingCatalogs.class).toInstance(managingCatalogs),
                    extension)
                    .doNotInitializeLogging()
                    .disableSystemProperties()
                    .setRequiredConfigurationProperties(IgnoredProperties.removeFrom(catalogName, config))
                    .initialize()
                    .getInstance(DeltaCloneConnector.class);
        }
    }
}
