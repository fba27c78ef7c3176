package io.deltaclone.format.parquet;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.trino.plugin.base.metrics.FileFormatDataSourceStats;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;

import static com.google.inject.Scopes.SINGLETON;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class ParquetModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(ParquetReaderConfig.class);
        binder.bind(FileFormatDataSourceStats.class).in(SINGLETON);
        binder.bind(ParquetFiles.class).in(SINGLETON);
    }
}
