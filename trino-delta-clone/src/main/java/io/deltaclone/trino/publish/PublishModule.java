package io.deltaclone.trino.publish;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.deltaclone.operation.publish.NetChangeFeed;
import io.deltaclone.operation.publish.Publisher;
import io.deltaclone.scan.diff.DiffScans;
import io.deltaclone.trino.read.FunctionScan;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;

import java.util.List;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;

public final class PublishModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        for (Class<?> service : List.of(
                DiffScans.class,
                DiffViews.class,
                ChangedRowsFunction.class,
                NetChangeFeed.class,
                Publisher.class)) {
            binder.bind(service).in(SINGLETON);
        }
        newSetBinder(binder, ConnectorTableFunction.class).addBinding().to(ChangedRowsFunction.class);
        newSetBinder(binder, FunctionScan.class).addBinding().to(ChangedRowsFunction.class);
        newSetBinder(binder, Procedure.class).addBinding().toProvider(PublishCloneProcedure.class).in(SINGLETON);
    }
}
