package io.deltaclone.format.delta;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.deltaclone.format.delta.managed.ManagingCatalog;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public class LogModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(LogConfig.class);
        binder.bind(LogCache.class).in(SINGLETON);
        newOptionalBinder(binder, ManagingCatalog.class);
        binder.bind(DeltaLogs.class).in(SINGLETON);
    }
}
