package io.deltaclone.trino.statistics;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.procedure.Procedure;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class StatisticsModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(StatisticsConfig.class);
        newSetBinder(binder, SessionPropertiesProvider.class).addBinding().to(StatisticsSession.class).in(SINGLETON);
        newSetBinder(binder, Procedure.class).addBinding().toProvider(DropExtendedStatsProcedure.class).in(SINGLETON);
    }
}
