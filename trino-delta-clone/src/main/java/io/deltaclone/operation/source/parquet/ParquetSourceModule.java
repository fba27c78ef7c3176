package io.deltaclone.operation.source.parquet;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.deltaclone.catalog.hive.HivePartitions;
import io.deltaclone.operation.source.ForeignFormat;
import io.trino.plugin.base.session.SessionPropertiesProvider;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class ParquetSourceModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(ParquetSourceConfig.class);
        newSetBinder(binder, SessionPropertiesProvider.class).addBinding().toInstance(new ParquetSourceSession());
        // Only with a metastore that has Hive tables
        newOptionalBinder(binder, HivePartitions.class);
        newSetBinder(binder, ForeignFormat.class).addBinding().to(ParquetFormat.class).in(SINGLETON);
    }
}
