package io.deltaclone.operation.source.parquet;

import com.google.inject.Inject;
import io.deltaclone.catalog.hive.HivePartitions;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.cluster.Workers;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.source.AsOf;
import io.deltaclone.operation.source.ForeignFormat;
import io.deltaclone.operation.source.ForeignVersion;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.ForeignTable;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.metastore.Table;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.TypeManager;

import java.lang.annotation.Retention;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;

/**
 * Hive's Parquet tables and plain folders of Parquet files as sources.
 */
final class ParquetFormat
        implements ForeignFormat
{
    private final CloneCatalog catalog;
    private final Optional<HivePartitions> metastore;
    private final TypeManager types;
    private final ParquetFiles parquet;
    private final FileWork fileWork;
    private final Workers workers;
    private final Optional<Boolean> recursive;

    @Inject
    ParquetFormat(
            CloneCatalog catalog,
            Optional<HivePartitions> metastore,
            TypeManager types,
            ParquetFiles parquet,
            FileWork fileWork,
            Workers workers,
            ParquetSourceConfig config)
    {
        this.catalog = catalog;
        this.metastore = metastore;
        this.types = types;
        this.parquet = parquet;
        this.fileWork = fileWork;
        this.workers = workers;
        this.recursive = config.getRecursiveDirectories();
    }

    @Override
    public SourceFormat format()
    {
        return SourceFormat.PARQUET;
    }

    @Override
    public ForeignVersion open(Call call, CloneCatalog keeper, SchemaTableName name, AsOf asOf, Supplier<Optional<Snapshot>> targetBase)
    {
        HivePartitions partitions = metastore.orElseThrow();
        Table entry = partitions.entry(call.session(), name);
        HiveEntry hive = new HiveEntry(entry);
        checkLatest(asOf, entry.getSchemaTableName() + " is a Parquet table");
        DataFiles files = new DataFiles(catalog.storage(call.session()), call.checkCancelled());
        HiveTable table = new HiveTable(hive, types, () -> partitions.of(call.session(), entry), files, fileWork, recursive);
        return scan(call, table, files).run(targetBase);
    }

    @Override
    public ForeignVersion open(Call call, StoragePath location, AsOf asOf, Supplier<Optional<Snapshot>> targetBase)
    {
        checkLatest(asOf, location + " has no _delta_log, so it is taken as a folder of Parquet files");
        DataFiles files = new DataFiles(catalog.storage(call.session()), call.checkCancelled());
        return scan(call, new ParquetFolder(location, files), files).run(targetBase);
    }

    @Override
    public Optional<Long> versionsSince(ConnectorSession session, CloneCatalog catalog, ForeignTable table, long version)
    {
        return Optional.empty();
    }

    // No upkeep deletes a Parquet table's files, and a statement that does gives no warning.
    @Override
    public Retention retention(ConnectorSession session, CloneCatalog catalog, ForeignTable table)
    {
        return new Retention()
        {
            @Override
            public boolean keeps(StoragePath file)
            {
                return true;
            }

            @Override
            public Optional<String> exposure(StoragePath file, StoragePath clone)
            {
                return Optional.of("Nothing holds back the files of a Parquet source. Detach the clone to make it safe");
            }

            @Override
            public Optional<Instant> safeUntil()
            {
                return Optional.empty();
            }
        };
    }

    private FooterScan scan(Call call, ParquetTable table, DataFiles files)
    {
        return new FooterScan(table, files, parquet, fileWork, workers.of(call.session(), call.checkCancelled()), call.session());
    }

    private static void checkLatest(AsOf asOf, String source)
    {
        if (!asOf.isLatest()) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument %s needs a source with a history, but %s. Leave it out".formatted(asOf.version().isPresent() ? "version" : "timestamp", source));
        }
    }
}
