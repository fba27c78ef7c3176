package io.deltaclone.operation.source.iceberg;

import com.google.inject.Inject;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.MetadataFiles;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.operation.clone.AsOf;
import io.deltaclone.operation.clone.Call;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.operation.clone.ForeignFormat;
import io.deltaclone.operation.clone.ForeignVersion;
import io.deltaclone.operation.clone.iceberg.IcebergSource;
import io.deltaclone.operation.clone.iceberg.IcebergTables;
import io.deltaclone.operation.clone.iceberg.SnapshotRetention;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.ForeignTable;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.metastore.Table;
import io.trino.spi.connector.ConnectorSession;

import java.util.Optional;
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

    @Inject
    IcebergFormat(CloneCatalog catalog, ParquetFiles parquet, FileWork fileWork)
    {
        this.catalog = catalog;
        this.parquet = parquet;
        this.fileWork = fileWork;
    }

    @Override
    public SourceFormat format()
    {
        return SourceFormat.ICEBERG;
    }

    @Override
    public boolean recognises(Storage storage, StoragePath location)
    {
        return MetadataFiles.isMetadataFile(location) || !MetadataFiles.latest(storage, location).isEmpty();
    }

    @Override
    public ForeignVersion open(Call call, Table entry, AsOf asOf, Supplier<Optional<Snapshot>> targetBase)
    {
        return asDelta(call, IcebergSource.byEntry(call, catalog, entry, asOf), targetBase.get());
    }

    @Override
    public ForeignVersion open(Call call, StoragePath location, AsOf asOf, Supplier<Optional<Snapshot>> targetBase)
    {
        return asDelta(call, IcebergSource.byLocation(call, catalog, location, asOf), targetBase.get());
    }

    private ForeignVersion asDelta(Call call, IcebergSource source, Optional<Snapshot> targetBase)
    {
        DeltaLayout layout = DeltaLayout.of(source.snapshot(), targetBase, parquet, fileWork, call.checkCancelled());
        return new IcebergVersion(source.snapshot(), source.folders(call.session()), layout, parquet, fileWork);
    }

    @Override
    public Optional<Long> versionsSince(ConnectorSession session, CloneCatalog catalog, ForeignTable table, long version)
    {
        return new IcebergTables(session, catalog).findAnywhere(table).flatMap(found -> found.snapshotsSince(version));
    }

    @Override
    public Retention retention(ConnectorSession session, CloneCatalog catalog, ForeignTable table)
    {
        return new SnapshotRetention(new IcebergTables(session, catalog), table);
    }
}
