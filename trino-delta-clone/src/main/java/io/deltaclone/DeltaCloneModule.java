package io.deltaclone;

import com.google.inject.Binder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.deltaclone.catalog.CatalogModule;
import io.deltaclone.clone.parquet.ParquetSourceModule;
import io.deltaclone.connector.ConnectorModule;
import io.deltaclone.connector.publish.PublishModule;
import io.deltaclone.connector.read.ReadModule;
import io.deltaclone.connector.write.WriteModule;
import io.deltaclone.log.LogModule;
import io.deltaclone.parquet.ParquetModule;
import io.deltaclone.storage.StorageModule;
import io.trino.spi.connector.ConnectorContext;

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
        install(new CatalogModule());
        install(new ConnectorModule());
        install(new ReadModule());
        install(new WriteModule());
        install(new PublishModule());
        install(new ParquetSourceModule());
    }
}
