package io.deltaclone.trino.clone;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Singleton;
import com.google.inject.multibindings.Multibinder;
import com.google.inject.multibindings.ProvidesIntoSet;
import io.deltaclone.job.copy.CloneConfig;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.progress.CloneStats;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.clone.CatalogDirectory;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.operation.clone.Cloner;
import io.deltaclone.operation.clone.Detacher;
import io.deltaclone.operation.clone.ForeignFormats;
import io.deltaclone.operation.clone.KnownClones;
import io.deltaclone.operation.clone.Maintenance;
import io.deltaclone.operation.clone.Refresher;
import io.deltaclone.operation.clone.SchemaClone;
import io.deltaclone.operation.clone.SourceStates;
import io.deltaclone.operation.clone.Sources;
import io.deltaclone.operation.clone.TableCloner;
import io.deltaclone.operation.clone.TableLifecycle;
import io.deltaclone.operation.vacuum.Vacuum;
import io.deltaclone.operation.vacuum.VacuumConfig;
import io.deltaclone.protect.Registries;
import io.deltaclone.protect.RegistryConfig;
import io.deltaclone.protect.RegistryDirectory;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.QueryEndListener;
import io.deltaclone.trino.read.MetadataTable;
import io.deltaclone.trino.read.SplitWorker;
import io.deltaclone.trino.write.WriteModule;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.procedure.Procedure;

import java.util.List;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;
import static org.weakref.jmx.guice.ExportBinder.newExporter;

public final class CloneModule
        implements Module
{
    private final CatalogDirectory directory;

    /**
     * @param directory shared by all of the server's catalogs of this connector
     */
    public CloneModule(CatalogDirectory directory)
    {
        this.directory = directory;
    }

    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(RegistryConfig.class);
        configBinder(binder).bindConfig(CloneConfig.class);
        configBinder(binder).bindConfig(VacuumConfig.class);
        binder.install(new IcebergModule());
        binder.bind(CatalogDirectory.class).toInstance(directory);
        binder.bind(RegistryDirectory.class).toInstance(directory);
        for (Class<?> service : List.of(
                Registries.class,
                CloneCatalog.class,
                CatalogDirectory.Membership.class,
                CloneStats.class,
                Operations.class,
                FileWork.class,
                ForeignFormats.class,
                Sources.class,
                SourceStates.class,
                Cloner.class,
                TableCloner.class,
                Refresher.class,
                Detacher.class,
                SchemaClone.Factory.class,
                TableLifecycle.class,
                KnownClones.class,
                Maintenance.class,
                Vacuum.class,
                Calls.class,
                CloneProcedure.class,
                VacuumProcedure.class,
                DetachProcedure.class)) {
            binder.bind(service).in(SINGLETON);
        }
        // Dashboards know the MBean by the package that its class was released in
        newExporter(binder).export(CloneStats.class)
                .as(names -> names.generatedNameOf(CloneStats.class).replace(".job.progress:", ".clone.progress:"));
        newSetBinder(binder, QueryEndListener.class).addBinding().to(Calls.class);
        newSetBinder(binder, SessionPropertiesProvider.class).addBinding().to(VacuumProcedure.class);

        Multibinder<Procedure> procedures = newSetBinder(binder, Procedure.class);
        procedures.addBinding().toProvider(RefreshCloneProcedure.class).in(SINGLETON);
        procedures.addBinding().toProvider(CloneSchemaProcedure.class).in(SINGLETON);
        procedures.addBinding().toProvider(MaintainClonesProcedure.class).in(SINGLETON);
        procedures.addBinding().toProvider(VacuumProcedure.class).in(SINGLETON);

        WriteModule.bindTableProcedure(binder, DetachProcedure.class, DetachProcedure.METADATA);
        newSetBinder(binder, QueryEndListener.class).addBinding().to(DetachProcedure.class);
        newSetBinder(binder, SplitWorker.class).addBinding().to(CopyWorker.class).in(SINGLETON);

        Multibinder<SystemTable> systemTables = newSetBinder(binder, SystemTable.class);
        systemTables.addBinding().toProvider(ClonesTable.class).in(SINGLETON);
        systemTables.addBinding().toProvider(OperationsTable.class).in(SINGLETON);
        newSetBinder(binder, MetadataTable.class).addBinding().to(DescendantsTable.class).in(SINGLETON);
    }

    @ProvidesIntoSet
    @Singleton
    public static Procedure shallowClone(CloneProcedure procedure)
    {
        return procedure.declare(false);
    }

    @ProvidesIntoSet
    @Singleton
    public static Procedure deepClone(CloneProcedure procedure)
    {
        return procedure.declare(true);
    }
}
