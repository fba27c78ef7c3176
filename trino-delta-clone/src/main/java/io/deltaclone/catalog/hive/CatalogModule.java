package io.deltaclone.catalog.hive;

import com.google.inject.Binder;
import com.google.inject.Key;
import com.google.inject.Provider;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.catalog.MetastoreClients;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.catalog.ViewCatalog;
import io.trino.metastore.HiveMetastoreFactory;
import io.trino.metastore.RawHiveMetastoreFactory;
import io.trino.plugin.hive.HideDeltaLakeTables;
import io.trino.plugin.hive.metastore.CachingHiveMetastoreModule;
import io.trino.plugin.hive.metastore.HiveMetastoreModule;
import io.trino.plugin.hive.metastore.MetastoreTypeConfig;
import io.trino.plugin.hive.metastore.MetastoreTypeConfig.MetastoreType;
import io.trino.plugin.hive.metastore.file.FileHiveMetastoreConfig;
import io.trino.plugin.hive.metastore.glue.GlueCache;
import io.trino.plugin.hive.metastore.thrift.ThriftMetastoreFactory;
import software.amazon.awssdk.services.glue.GlueClient;

import java.util.Optional;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public class CatalogModule
        extends AbstractConfigurationAwareModule
{
    @Override
    protected void setup(Binder binder)
    {
        configBinder(binder).bindConfig(CatalogConfig.class);
        binder.bind(Key.get(boolean.class, HideDeltaLakeTables.class)).toInstance(false);
        if (buildConfigObject(MetastoreTypeConfig.class).getMetastoreType() == MetastoreType.FILE) {
            configBinder(binder).bindConfig(FileHiveMetastoreConfig.class);
            binder.bind(HiveMetastoreFactory.class).annotatedWith(RawHiveMetastoreFactory.class).toProvider(FileMetastore.FactoryProvider.class).in(SINGLETON);
            install(new CachingHiveMetastoreModule());
        }
        else {
            install(new HiveMetastoreModule(Optional.empty(), false));
        }
        newOptionalBinder(binder, GlueCache.class);
        Provider<HiveMetastoreFactory> factory = binder.getProvider(HiveMetastoreFactory.class);
        newOptionalBinder(binder, MetastoreClients.class).setDefault().toInstance(identity -> factory.get().createMetastore(Optional.of(identity)));
        binder.bind(Metastores.class).in(SINGLETON);
        binder.bind(HivePartitions.class).in(SINGLETON);
        binder.bind(EntryRenamer.class).in(SINGLETON);
        // Each is there only with its kind of metastore
        newOptionalBinder(binder, ThriftMetastoreFactory.class);
        newOptionalBinder(binder, GlueClient.class);
        binder.bind(IcebergEntries.class).in(SINGLETON);
        binder.bind(TableCatalog.class).to(HiveTableCatalog.class).in(SINGLETON);
        binder.bind(ViewCatalog.class).to(HiveViewCatalog.class).in(SINGLETON);
    }
}
