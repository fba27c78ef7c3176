package io.deltaclone.trino.verify;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.deltaclone.operation.verify.Inspector;
import io.deltaclone.operation.verify.Relatives;
import io.deltaclone.operation.verify.Repairer;
import io.deltaclone.trino.write.WriteModule;
import io.trino.spi.function.table.ConnectorTableFunction;

import java.util.List;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;

public final class VerifyModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        for (Class<?> service : List.of(
                Relatives.class,
                Inspector.class,
                Repairer.class,
                LinkedCatalogs.class,
                VerifyFunction.class,
                RepairProcedure.class)) {
            binder.bind(service).in(SINGLETON);
        }
        newSetBinder(binder, ConnectorTableFunction.class).addBinding().to(VerifyFunction.class);
        WriteModule.bindTableProcedure(binder, RepairProcedure.class, RepairProcedure.METADATA);
    }
}
