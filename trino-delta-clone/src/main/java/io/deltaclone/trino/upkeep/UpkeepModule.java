package io.deltaclone.trino.upkeep;

import com.google.inject.Binder;
import com.google.inject.Module;
import io.deltaclone.job.progress.HistoryConfig;
import io.deltaclone.job.progress.HistoryWriter;
import io.deltaclone.job.progress.StoredHistory;
import io.deltaclone.operation.upkeep.Footprints;
import io.deltaclone.operation.upkeep.MaintenanceConfig;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.function.table.ConnectorTableFunction;

import java.util.List;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class UpkeepModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(HistoryConfig.class);
        configBinder(binder).bindConfig(MaintenanceConfig.class);
        for (Class<?> service : List.of(
                StoredHistory.class,
                HistoryWriter.class,
                BackgroundUpkeep.class,
                Footprints.class,
                VacuumPlanFunction.class)) {
            binder.bind(service).in(SINGLETON);
        }
        newSetBinder(binder, ConnectorTableFunction.class).addBinding().to(VacuumPlanFunction.class);
        newSetBinder(binder, SystemTable.class).addBinding().toProvider(StorageTable.class).in(SINGLETON);
    }
}
