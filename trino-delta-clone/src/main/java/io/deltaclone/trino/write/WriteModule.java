package io.deltaclone.trino.write;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.multibindings.MapBinder;
import io.deltaclone.write.Sinks;
import io.deltaclone.write.WriteConfig;
import io.deltaclone.write.WriteSessionProperties;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.plugin.hive.parquet.ParquetWriterConfig;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.TableProcedureMetadata;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class WriteModule
        implements Module
{
    /**
     * Offers a procedure as {@code ALTER TABLE ... EXECUTE}.
     */
    public static void bindTableProcedure(Binder binder, Class<? extends TableProcedure> procedure, TableProcedureMetadata metadata)
    {
        MapBinder.newMapBinder(binder, String.class, TableProcedure.class).addBinding(metadata.getName()).to(procedure).in(SINGLETON);
        newSetBinder(binder, TableProcedureMetadata.class).addBinding().toInstance(metadata);
    }

    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(WriteConfig.class);
        configBinder(binder).bindConfig(ParquetWriterConfig.class);
        binder.bind(WriteSessionProperties.class).in(SINGLETON);
        newSetBinder(binder, SessionPropertiesProvider.class).addBinding().to(WriteSessionProperties.class);

        binder.bind(Sinks.class).in(SINGLETON);
        binder.bind(WritePlanner.Factory.class).in(SINGLETON);
        newOptionalBinder(binder, ConnectorPageSinkProvider.class).setBinding().to(DeltaClonePageSinkProvider.class).in(SINGLETON);
        newOptionalBinder(binder, ConnectorNodePartitioningProvider.class).setBinding().toInstance((_, _, handle, _, buckets) -> ((WriterPartitioning.Handle) handle).partitioning().bucketFunction(buckets));

        binder.bind(OptimizeProcedure.class).in(SINGLETON);
        bindTableProcedure(binder, OptimizeProcedure.class, OptimizeProcedure.METADATA);
    }
}
