package io.deltaclone.catalog.rest;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import io.deltaclone.catalog.AttachedCatalog;

import java.util.List;

import static com.google.inject.Scopes.SINGLETON;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class RestModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(RestConfig.class);
        binder.bind(RestCatalogs.class).in(SINGLETON);
    }

    @Provides
    @Singleton
    static List<AttachedCatalog> attachedCatalogs(RestCatalogs catalogs)
    {
        return catalogs.open();
    }
}
