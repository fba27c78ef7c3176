package io.deltaclone.trino.purge;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.deltaclone.operation.purge.FileInspector;
import io.deltaclone.operation.purge.OldCopies;
import io.deltaclone.operation.purge.Purger;
import io.deltaclone.operation.purge.Replication;
import io.deltaclone.trino.write.WriteModule;

import java.util.List;

import static com.google.inject.Scopes.SINGLETON;

public final class PurgeModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        for (Class<?> service : List.of(FileInspector.class, OldCopies.class, Replication.class, Purger.class, PurgeProcedure.class)) {
            binder.bind(service).in(SINGLETON);
        }
        WriteModule.bindTableProcedure(binder, PurgeProcedure.class, PurgeProcedure.METADATA);
    }
}
