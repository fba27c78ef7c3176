package io.deltaclone.trino.clone;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.deltaclone.catalog.IcebergEntries;
import io.deltaclone.operation.clone.ForeignFormat;
import io.deltaclone.operation.clone.iceberg.IcebergCloner;
import io.deltaclone.operation.clone.iceberg.IcebergClones;
import io.deltaclone.operation.source.iceberg.IcebergFormat;
import io.trino.plugin.hive.metastore.thrift.ThriftMetastoreFactory;
import software.amazon.awssdk.services.glue.GlueClient;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;

final class IcebergModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        // Each is there only with its kind of metastore
        newOptionalBinder(binder, ThriftMetastoreFactory.class);
        newOptionalBinder(binder, GlueClient.class);
        binder.bind(IcebergEntries.class).in(SINGLETON);
        binder.bind(IcebergCloner.class).in(SINGLETON);
        binder.bind(IcebergClones.class).in(SINGLETON);
        newSetBinder(binder, ForeignFormat.class).addBinding().to(IcebergFormat.class).in(SINGLETON);
    }
}
