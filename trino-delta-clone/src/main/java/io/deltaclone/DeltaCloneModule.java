package io.deltaclone;

import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.deltaclone.catalog.hive.CatalogModule;
import io.deltaclone.catalog.rest.RestModule;
import io.deltaclone.catalog.unity.UnityModule;
import io.deltaclone.format.delta.LogModule;
import io.deltaclone.format.parquet.ParquetModule;
import io.deltaclone.operation.source.parquet.ParquetSourceModule;
import io.deltaclone.protect.RegistryConfig;
import io.deltaclone.storage.stores.StorageModule;
import io.deltaclone.trino.ConnectorModule;
import io.deltaclone.trino.branch.BranchModule;
import io.deltaclone.trino.execute.ExecuteModule;
import io.deltaclone.trino.publish.PublishModule;
import io.deltaclone.trino.purge.PurgeModule;
import io.deltaclone.trino.read.ReadModule;
import io.deltaclone.trino.replica.ReplicaModule;
import io.deltaclone.trino.upkeep.UpkeepModule;
import io.deltaclone.trino.verify.VerifyModule;
import io.deltaclone.trino.write.WriteModule;
import io.trino.spi.connector.ConnectorContext;

import java.util.stream.Stream;

class DeltaCloneModule
        extends AbstractConfigurationAwareModule
{
    private final String catalogName;
    private final ConnectorContext context;

    DeltaCloneModule(String catalogName, ConnectorContext context)
    {
        this.catalogName = catalogName;
        this.context = context;
    }

    @Override
    protected void setup(Binder binder)
    {
        binder.bind(ConnectorContext.class).toInstance(context);
        install(new StorageModule(catalogName, context));
        install(new ParquetModule());
        install(new LogModule());
        if (getProperty(UnityModule.METASTORE).filter(UnityModule::isUnity).isPresent()) {
            RegistryConfig registry = buildConfigObject(RegistryConfig.class);
            install(new UnityModule(Stream.concat(registry.getLocation().stream(), registry.getPeers().stream()).toList()));
        }
        else {
            install(new CatalogModule());
        }
        install(new RestModule());
        install(new ConnectorModule());
        install(new BranchModule());
        install(new ReadModule());
        install(new WriteModule());
        install(new ExecuteModule());
        install(new PublishModule());
        install(new UpkeepModule());
        install(new ReplicaModule(context.getCurrentNode().isCoordinator()));
        install(new VerifyModule());
        install(new PurgeModule());
        install(new ParquetSourceModule());
    }
}
