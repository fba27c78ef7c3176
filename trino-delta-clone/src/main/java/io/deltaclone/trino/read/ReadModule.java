package io.deltaclone.trino.read;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.multibindings.Multibinder;
import io.deltaclone.scan.ScanSummaries;
import io.deltaclone.scan.SplitSources;
import io.deltaclone.scan.TableScans;
import io.deltaclone.scan.changes.ChangeFeed;
import io.deltaclone.scan.file.FileReader;
import io.deltaclone.scan.file.ReadConfig;
import io.deltaclone.scan.file.ReadSession;
import io.deltaclone.trino.types.ShownPages;
import io.deltaclone.trino.types.StoredPages;
import io.deltaclone.trino.types.TypeConfig;
import io.deltaclone.trino.types.TypeMapping;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.table.ConnectorTableFunction;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.Multibinder.newSetBinder;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;
import static io.airlift.configuration.ConfigBinder.configBinder;

public final class ReadModule
        implements Module
{
    @Override
    public void configure(Binder binder)
    {
        configBinder(binder).bindConfig(ReadConfig.class);
        newSetBinder(binder, SessionPropertiesProvider.class).addBinding().to(ReadSession.class).in(SINGLETON);

        configBinder(binder).bindConfig(TypeConfig.class);
        binder.bind(TypeMapping.class).in(SINGLETON);
        binder.bind(ShownPages.class).in(SINGLETON);
        binder.bind(StoredPages.class).in(SINGLETON);

        binder.bind(FileReader.class).in(SINGLETON);
        binder.bind(SplitSources.class).in(SINGLETON);
        binder.bind(TableScans.class).in(SINGLETON);
        binder.bind(ScanSummaries.class).in(SINGLETON);
        binder.bind(ScanPlanner.Factory.class).in(SINGLETON);
        binder.bind(BranchReads.class).in(SINGLETON);
        binder.bind(FunctionScans.class).in(SINGLETON);

        newOptionalBinder(binder, ConnectorSplitManager.class).setBinding().to(DeltaCloneSplitManager.class).in(SINGLETON);
        newOptionalBinder(binder, ConnectorPageSourceProvider.class).setBinding().to(DeltaClonePageSourceProvider.class).in(SINGLETON);
        newOptionalBinder(binder, FunctionProvider.class).setBinding().to(FunctionScans.class);

        newSetBinder(binder, SplitWorker.class);

        Multibinder<MetadataTable> metadataTables = newSetBinder(binder, MetadataTable.class);
        metadataTables.addBinding().to(HistoryTable.class).in(SINGLETON);
        metadataTables.addBinding().to(TransactionsTable.class).in(SINGLETON);
        metadataTables.addBinding().to(PropertiesTable.class).in(SINGLETON);
        metadataTables.addBinding().to(PartitionsTable.class).in(SINGLETON);
        metadataTables.addBinding().to(FilesTable.class).in(SINGLETON);

        binder.bind(ChangeFeed.class).in(SINGLETON);
        binder.bind(TableChangesFunction.class).in(SINGLETON);
        newSetBinder(binder, ConnectorTableFunction.class).addBinding().to(TableChangesFunction.class);
    }
}
