package io.deltaclone.trino;

import com.google.inject.Binder;
import com.google.inject.multibindings.Multibinder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.catalog.CatalogSession;
import io.deltaclone.trino.common.NewTableConfig;
import io.deltaclone.trino.common.QueryEndListener;
import io.deltaclone.trino.common.TableProperties;
import io.deltaclone.trino.common.TransactionTables;
import io.deltaclone.trino.ddl.FlushMetadataCacheProcedure;
import io.deltaclone.trino.ddl.RegisterTableProcedure;
import io.deltaclone.trino.ddl.Schemas;
import io.deltaclone.trino.ddl.TableCreation;
import io.deltaclone.trino.ddl.UnregisterTableProcedure;
import io.deltaclone.trino.statistics.StatisticsModule;
import io.trino.plugin.base.security.AllowAllSecurityModule;
import io.trino.plugin.base.security.ConnectorAccessControlModule;
import io.trino.plugin.base.security.FileBasedAccessControlModule;
import io.trino.plugin.base.security.ReadOnlySecurityModule;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public class ConnectorModule
        extends AbstractConfigurationAwareModule
{
    @Override
    protected void setup(Binder binder)
    {
        binder.bind(DeltaCloneConnector.class).in(SINGLETON);
        binder.bind(DeltaCloneMetadata.Factory.class).in(SINGLETON);
        binder.bind(Relations.class).in(SINGLETON);
        binder.bind(TransactionTables.class).in(SINGLETON);
        newSetBinder(binder, QueryEndListener.class);
        newSetBinder(binder, TableProcedureMetadata.class);
        newSetBinder(binder, SystemTable.class);
        newSetBinder(binder, ConnectorTableFunction.class);
        newSetBinder(binder, SessionPropertiesProvider.class);

        binder.bind(CatalogSession.class).in(SINGLETON);
        newSetBinder(binder, SessionPropertiesProvider.class).addBinding().to(CatalogSession.class);
        install(new StatisticsModule());

        configBinder(binder).bindConfig(NewTableConfig.class);
        binder.bind(TableProperties.class).in(SINGLETON);
        binder.bind(Schemas.class).in(SINGLETON);
        binder.bind(TableCreation.class).in(SINGLETON);
        Multibinder<Procedure> procedures = newSetBinder(binder, Procedure.class);
        procedures.addBinding().toProvider(RegisterTableProcedure.class).in(SINGLETON);
        procedures.addBinding().toProvider(UnregisterTableProcedure.class).in(SINGLETON);
        procedures.addBinding().toProvider(FlushMetadataCacheProcedure.class).in(SINGLETON);

        install(new ConnectorAccessControlModule());
        switch (buildConfigObject(CatalogConfig.class).getSecurity()) {
            case ALLOW_ALL -> install(new AllowAllSecurityModule());
            case READ_ONLY -> install(new ReadOnlySecurityModule());
            case FILE -> install(new FileBasedAccessControlModule());
            case SYSTEM -> {
                // A connector without an access control leaves roles, grants and owners to the engine
            }
        }
    }
}
