package io.deltaclone.trino.clone;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Singleton;
import com.google.inject.multibindings.Multibinder;
import com.google.inject.multibindings.ProvidesIntoSet;
import io.deltaclone.catalog.CloneConfig;
import io.deltaclone.job.Job;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.progress.CloneStats;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.clone.CloneMaker;
import io.deltaclone.operation.clone.Cloner;
import io.deltaclone.operation.clone.Refresher;
import io.deltaclone.operation.clone.columns.SchemaRefresher;
import io.deltaclone.operation.clone.delta.DeltaMaker;
import io.deltaclone.operation.clone.iceberg.DeltaAsIceberg;
import io.deltaclone.operation.clone.iceberg.DeltaAsIcebergConfig;
import io.deltaclone.operation.clone.iceberg.IcebergMaker;
import io.deltaclone.operation.health.Descendants;
import io.deltaclone.operation.health.KnownClones;
import io.deltaclone.operation.health.SourceStates;
import io.deltaclone.operation.lifecycle.Recovery;
import io.deltaclone.operation.lifecycle.TableLifecycle;
import io.deltaclone.operation.schema.clone.SchemaCloner;
import io.deltaclone.operation.schema.edit.SchemaEditor;
import io.deltaclone.operation.source.ForeignFormat;
import io.deltaclone.operation.source.SourceAccess;
import io.deltaclone.operation.source.Sources;
import io.deltaclone.operation.source.iceberg.IcebergFormat;
import io.deltaclone.operation.upkeep.AutomaticDrops;
import io.deltaclone.operation.upkeep.Detacher;
import io.deltaclone.operation.upkeep.Maintenance;
import io.deltaclone.operation.upkeep.Vacuum;
import io.deltaclone.operation.upkeep.VacuumConfig;
import io.deltaclone.protect.AttachedCatalogs;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.Leases;
import io.deltaclone.protect.Registries;
import io.deltaclone.protect.RegistryConfig;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.common.QueryEndListener;
import io.deltaclone.trino.read.MetadataTable;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.procedure.Procedure;

import java.util.List;
import java.util.Optional;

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
        configBinder(binder).bindConfig(DeltaAsIcebergConfig.class);
        configBinder(binder).bindConfig(VacuumConfig.class);

        binder.bind(CatalogDirectory.class).toInstance(directory);
        newSetBinder(binder, ForeignFormat.class).addBinding().to(IcebergFormat.class).in(SINGLETON);
        newSetBinder(binder, CloneMaker.Factory.class).addBinding().to(DeltaMaker.Opener.class);
        newSetBinder(binder, CloneMaker.Factory.class).addBinding().to(IcebergMaker.Opener.class);
        for (Class<?> service : List.of(
                Registries.class,
                CloneCatalog.class,
                AttachedCatalogs.class,
                CatalogDirectory.Membership.class,
                CloneStats.class,
                Operations.class,
                FileWork.class,
                Leases.class,
                Job.class,
                SourceAccess.class,
                DeltaMaker.Opener.class,
                IcebergMaker.Opener.class,
                DeltaAsIceberg.class,
                AutomaticDrops.class,
                Descendants.class,
                DroppedTables.class,
                Sources.class,
                SourceStates.class,
                Cloner.class,
                Recovery.class,
                Refresher.class,
                SchemaRefresher.class,
                Detacher.class,
                SchemaCloner.class,
                SchemaEditor.Factory.class,
                TableLifecycle.class,
                KnownClones.class,
                Maintenance.class,
                Vacuum.class,
                Calls.class,
                CloneProcedure.class,
                VacuumProcedure.class)) {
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
        procedures.addBinding().toProvider(UndropTableProcedure.class).in(SINGLETON);
        procedures.addBinding().toProvider(ForgetCloneProcedure.class).in(SINGLETON);

        Multibinder<SystemTable> systemTables = newSetBinder(binder, SystemTable.class);
        systemTables.addBinding().toProvider(ClonesTable.class).in(SINGLETON);
        systemTables.addBinding().toProvider(OperationsTable.class).in(SINGLETON);
        systemTables.addBinding().toProvider(DroppedTables.class).in(SINGLETON);
        newSetBinder(binder, SessionPropertiesProvider.class).addBinding().to(DroppedTables.class);
        newSetBinder(binder, MetadataTable.class).addBinding().to(DescendantsTable.class).in(SINGLETON);
    }

    @ProvidesIntoSet
    @Singleton
    public static Procedure shallowClone(CloneProcedure procedure)
    {
        return procedure.declare(false, Optional.empty());
    }

    @ProvidesIntoSet
    @Singleton
    public static Procedure deepClone(CloneProcedure procedure)
    {
        return procedure.declare(true, Optional.empty());
    }
}
