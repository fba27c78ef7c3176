package io.deltaclone.catalog.rest;

import com.google.common.collect.Maps;
import com.google.inject.Inject;
import com.google.inject.Injector;
import io.airlift.bootstrap.ApplicationConfigurationException;
import io.airlift.bootstrap.Bootstrap;
import io.airlift.bootstrap.LifeCycleManager;
import io.airlift.configuration.ConfigurationFactory;
import io.deltaclone.catalog.AttachedCatalog;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.storage.stores.CatalogStorageFactory;
import io.deltaclone.storage.stores.CredentialVendor;
import io.deltaclone.storage.stores.StorageModule;
import io.trino.plugin.base.ConnectorContextModule;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorContext;
import jakarta.annotation.PreDestroy;
import org.weakref.jmx.guice.MBeanModule;

import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Makes the catalogs that {@code delta.clone.iceberg-catalogs} names, and closes them with the connector.
 */
final class RestCatalogs
{
    private static final Pattern FILE_SYSTEM_SWITCH = Pattern.compile("fs\\.(native-)?(s3|azure|gcs|local)\\.enabled");
    private static final Pattern FILE_SYSTEM_SETTING = Pattern.compile(FILE_SYSTEM_SWITCH + "|(s3|azure|gcs|local)\\..*");

    private final CatalogName host;
    private final RestConfig config;
    private final Map<String, String> hostProperties;
    private final ConnectorContext context;
    private final List<Runnable> closers = new ArrayList<>();

    @Inject
    RestCatalogs(CatalogName host, RestConfig config, ConfigurationFactory configuration, ConnectorContext context)
    {
        this.host = host;
        this.config = config;
        this.hostProperties = configuration.getProperties();
        this.context = context;
    }

    List<AttachedCatalog> open()
    {
        return config.files().entrySet().stream().map(entry -> open(RestSettings.read(entry.getKey(), entry.getValue()))).toList();
    }

    private AttachedCatalog open(RestSettings settings)
    {
        if (settings.name().equals(host.toString())) {
            throw settings.invalid("needs another name than this catalog's own");
        }
        RestServer server = new RestServer(settings);
        closers.add(server::close);
        RestCredentials credentials = new RestCredentials(settings, server);
        CatalogStorageFactory storages = storagesOf(settings, credentials);
        TableCatalog tables = new RestTableCatalog(settings, server, credentials, storages);
        return new AttachedCatalog(new CatalogName(settings.name()), tables, storages);
    }

    // The file's own file systems or, if it has none but Hadoop's, this catalog's; either way within this catalog's allowed locations.
    private CatalogStorageFactory storagesOf(RestSettings settings, RestCredentials credentials)
    {
        boolean hasOwn = settings.properties().entrySet().stream()
                .anyMatch(entry -> FILE_SYSTEM_SWITCH.matcher(entry.getKey()).matches() && Boolean.parseBoolean(entry.getValue()));
        Map<String, String> properties = new HashMap<>(hasOwn ? settings.properties() : hostProperties);
        properties.keySet().removeIf(FILE_SYSTEM_SETTING.asMatchPredicate().negate());
        properties.putAll(Maps.filterKeys(hostProperties, "delta.clone.allowed-locations"::equals));
        try {
            Injector injector = new Bootstrap(
                    "io.trino.bootstrap.catalog." + host + "." + settings.name(),
                    new MBeanModule(),
                    // The Iceberg connector has published these file systems' MBeans already
                    binder -> binder.bind(MBeanServer.class).toInstance(MBeanServerFactory.newMBeanServer()),
                    binder -> binder.bind(CredentialVendor.class).toInstance(credentials),
                    new ConnectorContextModule(settings.name(), context),
                    new StorageModule(settings.name(), context))
                    .doNotInitializeLogging()
                    .disableSystemProperties()
                    .disableEnvInterpolation()
                    .quiet()
                    // Or it would read the server's config.properties
                    .setRequiredConfigurationProperties(Map.of())
                    .setOptionalConfigurationProperties(properties)
                    .initialize();
            closers.add(injector.getInstance(LifeCycleManager.class)::stop);
            return injector.getInstance(CatalogStorageFactory.class);
        }
        catch (ApplicationConfigurationException e) {
            throw settings.invalid("can't be used: " + e.getMessage());
        }
    }

    @PreDestroy
    public void close()
    {
        closers.forEach(Runnable::run);
    }
}
