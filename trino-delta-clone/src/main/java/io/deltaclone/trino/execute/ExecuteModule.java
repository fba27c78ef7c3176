package io.deltaclone.trino.execute;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Provider;
import com.google.inject.multibindings.MapBinder;
import io.deltaclone.job.cluster.SplitRunner;
import io.deltaclone.job.cluster.Workers;
import io.deltaclone.job.progress.Metrics;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.trino.clone.CloneProcedure;
import io.deltaclone.trino.clone.RefreshCloneProcedure;
import io.deltaclone.trino.common.QueryEndListener;
import io.deltaclone.trino.execute.ExecuteForm.Twin;
import io.deltaclone.trino.publish.PublishCloneProcedure;
import io.deltaclone.trino.read.SplitWorker;
import io.deltaclone.trino.write.TableProcedure;
import io.deltaclone.trino.write.WriteModule;
import io.trino.spi.connector.TableProcedureMetadata;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static java.util.Locale.ENGLISH;

public final class ExecuteModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        binder.bind(Workers.class).in(SINGLETON);
        binder.bind(SplitRunner.class).in(SINGLETON);
        binder.bind(BackgroundWork.class).in(SINGLETON);
        binder.bind(Executions.class).in(SINGLETON);
        binder.bind(TableJobs.class).in(SINGLETON);
        newSetBinder(binder, QueryEndListener.class).addBinding().to(Executions.class);
        newSetBinder(binder, SplitWorker.class).addBinding().to(TaskWorker.class).in(SINGLETON);
        WriteModule.bindTableProcedure(binder, DetachProcedure.class, DetachProcedure.METADATA);

        binder.bind(RefreshCloneProcedure.class).in(SINGLETON);
        binder.bind(PublishCloneProcedure.class).in(SINGLETON);
        Provider<CloneProcedure> clone = binder.getProvider(CloneProcedure.class);
        Provider<RefreshCloneProcedure> refresh = binder.getProvider(RefreshCloneProcedure.class);
        Provider<PublishCloneProcedure> publish = binder.getProvider(PublishCloneProcedure.class);
        bind(binder, new Twin("shallow_clone", true, where -> clone.get().declare(false, where), Metrics.OF_CLONE));
        bind(binder, new Twin("deep_clone", true, where -> clone.get().declare(true, where), Metrics.OF_CLONE));
        bind(binder, new Twin("refresh", false, _ -> refresh.get().get(), Metrics.OF_CLONE));
        bind(binder, new Twin("publish", false, _ -> publish.get().get(), Metrics.OF_PUBLISH));
    }

    private static void bind(Binder binder, Twin twin)
    {
        Provider<Executions> executions = binder.getProvider(Executions.class);
        Provider<CloneCatalog> catalog = binder.getProvider(CloneCatalog.class);
        Provider<CatalogDirectory> directory = binder.getProvider(CatalogDirectory.class);
        Provider<Operations> operations = binder.getProvider(Operations.class);
        MapBinder.newMapBinder(binder, String.class, TableProcedure.class).addBinding(twin.name().toUpperCase(ENGLISH))
                .toProvider(() -> new ExecuteForm(executions.get(), catalog.get(), directory.get(), operations.get(), twin))
                .in(SINGLETON);
        newSetBinder(binder, TableProcedureMetadata.class).addBinding().toProvider(twin::metadata).in(SINGLETON);
    }
}
