package io.deltaclone.operation.source.iceberg;

import com.google.inject.Inject;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.IcebergRefs;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.cluster.Workers;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.work.Runner;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.source.AsOf;
import io.deltaclone.operation.source.ForeignFormat;
import io.deltaclone.operation.source.ForeignVersion;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.ForeignTable;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;

import java.lang.annotation.Retention;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Opens Iceberg tables as sources of Delta clones.
 */
public final class IcebergFormat
        implements ForeignFormat
{
    private final CloneCatalog catalog;
    private final ParquetFiles parquet;
    private final FileWork fileWork;
    private final Workers workers;

    @Inject
    IcebergFormat(CloneCatalog catalog, ParquetFiles parquet, FileWork fileWork, Workers workers)
    {
        this.catalog = catalog;
        this.parquet = parquet;
        this.fileWork = fileWork;
        this.workers = workers;
    }

    @Override
    public SourceFormat format()
    {
        return SourceFormat.ICEBERG;
    }

    @Override
    public ForeignVersion open(Call call, CloneCatalog keeper, SchemaTableName name, AsOf asOf, Supplier<Optional<Snapshot>> targetBase)
    {
        return asDelta(call, IcebergSources.byName(call, keeper, name, asOf), targetBase.get());
    }

    @Override
    public ForeignVersion open(Call call, StoragePath location, AsOf asOf, Supplier<Optional<Snapshot>> targetBase)
    {
        return asDelta(call, IcebergSources.byLocation(call, catalog, location, asOf), targetBase.get());
    }

    private ForeignVersion asDelta(Call call, IcebergSnapshot source, Optional<Snapshot> targetBase)
    {
        Runner runner = workers.of(call.session(), call.checkCancelled());
        DeltaLayout layout = DeltaLayout.of(source, targetBase, parquet, runner, call.checkCancelled());
        return new IcebergVersion(source, layout, parquet, fileWork);
    }

    @Override
    public Optional<Long> versionsSince(ConnectorSession session, CloneCatalog catalog, ForeignTable table, long version)
    {
        return catalog.icebergTables(session).findAnywhere(table).flatMap(found -> IcebergRefs.snapshotsSince(found, table.ref(), version));
    }

    @Override
    public Retention retention(ConnectorSession session, CloneCatalog catalog, ForeignTable table)
    {
        return SnapshotRetention.read(session, catalog, table, Set.of());
    }
}
