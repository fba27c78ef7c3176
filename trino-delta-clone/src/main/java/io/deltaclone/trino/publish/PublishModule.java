package io.deltaclone.trino.publish;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.deltaclone.operation.merge.Merger;
import io.deltaclone.operation.publish.Publisher;
import io.deltaclone.operation.revert.Reverter;
import io.deltaclone.operation.schema.publish.SchemaPlanner;
import io.deltaclone.operation.schema.publish.SchemaPublisher;
import io.deltaclone.operation.schema.revert.SchemaReverter;
import io.deltaclone.scan.diff.DiffScans;
import io.deltaclone.trino.read.MetadataTable;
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
                CloneBases.class,
                Merger.class,
                Reverter.class,
                SchemaReverter.class,
                SchemaPlanner.class,
                SchemaPublisher.class,
                DiffSchemaFunction.class,
                Publisher.class)) {
            binder.bind(service).in(SINGLETON);
        }
        newSetBinder(binder, ConnectorTableFunction.class).addBinding().to(ChangedRowsFunction.class);
        newSetBinder(binder, Procedure.class).addBinding().toProvider(PublishCloneProcedure.class).in(SINGLETON);
        newSetBinder(binder, Procedure.class).addBinding().toProvider(RevertProcedure.class).in(SINGLETON);
        newSetBinder(binder, Procedure.class).addBinding().toProvider(PublishSchemaProcedure.class).in(SINGLETON);
        newSetBinder(binder, ConnectorTableFunction.class).addBinding().to(DiffSchemaFunction.class);
        newSetBinder(binder, MetadataTable.class).addBinding().to(ConflictsTable.class).in(SINGLETON);
    }
}
