package io.deltaclone.trino.replica;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import io.deltaclone.operation.replica.Freshness;
import io.deltaclone.operation.replica.ReplicaStats;
import io.deltaclone.operation.replica.SchemaRegistrar;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.trino.upkeep.BackgroundSession;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.procedure.Procedure;

import java.util.Set;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static org.weakref.jmx.guice.ExportBinder.newExporter;

/**
 * @param isCoordinator only the coordinator has the gauges, since every node would measure the same
 */
public record ReplicaModule(boolean isCoordinator)
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        binder.bind(SchemaRegistrar.class).in(SINGLETON);
        binder.bind(Freshness.Reader.class).in(SINGLETON);
        newSetBinder(binder, Procedure.class).addBinding().toProvider(RegisterSchemaProcedure.class).in(SINGLETON);
        if (isCoordinator) {
            newExporter(binder).export(ReplicaStats.class).withGeneratedName();
        }
    }

    @Provides
    @Singleton
    static ReplicaStats replicaStats(CloneCatalog catalog, Freshness.Reader reader, Set<SessionPropertiesProvider> properties)
    {
        return new ReplicaStats(catalog, reader, () -> new BackgroundSession("delta-clone-monitor", properties));
    }
}
