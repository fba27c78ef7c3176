package io.deltaclone.operation.source.iceberg;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.DeltaStatistics;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IdentityPartitions;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.operation.source.ForeignVersion;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.lineage.SourceFormat;
import org.apache.iceberg.FileScanTask;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkState;

/**
 * An Iceberg snapshot as the source of a Delta clone.
 */
final class IcebergVersion
        implements ForeignVersion
{
    private final IcebergSnapshot snapshot;
    private final StoragePath root;
    private final Set<StoragePath> folders;
    private final DeltaLayout layout;
    private final ParquetFiles parquet;
    private final FileWork fileWork;
    private final Optional<DeltaVectors> vectors;

    IcebergVersion(IcebergSnapshot snapshot, Set<StoragePath> folders, DeltaLayout layout, ParquetFiles parquet, FileWork fileWork, Optional<DeltaVectors> vectors)
    {
        this.folders = folders;
        this.snapshot = snapshot;
        this.root = snapshot.table().root();
        this.layout = layout;
        this.parquet = parquet;
        this.fileWork = fileWork;
        this.vectors = vectors;
    }

    @Override
    public SourceFormat format()
    {
        return SourceFormat.ICEBERG;
    }

    @Override
    public StoragePath root()
    {
        return root;
    }

    @Override
    public Set<StoragePath> folders()
    {
        return folders;
    }

    @Override
    public Storage storage()
    {
        return snapshot.table().storage();
    }

    @Override
    public long version()
    {
        return snapshot.id();
    }

    @Override
    public String tableId()
    {
        return snapshot.table().id();
    }

    @Override
    public TableDefinition definition()
    {
        return layout.definition();
    }

    @Override
    public FileTotals totals()
    {
        return layout.totals();
    }

    @Override
    public TableVersion prepareFor(Storage targetStorage, StoragePath targetRoot, Optional<Snapshot> existing, Runnable checkCancelled)
    {
        if (!layout.hasDeletes()) {
            return this;
        }
        DeltaVectors made = new DeltaVectors(snapshot.table(), parquet, targetStorage, targetRoot);
        existing.ifPresent(made::reuseThoseOf);
        try (Stream<FileScanTask> tasks = snapshot.tasks(false)) {
            fileWork.forEach(tasks.filter(task -> !task.deletes().isEmpty()), checkCancelled, made::make);
        }
        return new IcebergVersion(snapshot, folders, layout, parquet, fileWork, Optional.of(made));
    }

    @Override
    public Stream<AddFile> files(FileQuery query)
    {
        checkState(vectors.isPresent() || !layout.hasDeletes(), "the deletion vectors have not been made");
        DeltaStatistics statistics = new DeltaStatistics(snapshot.schema(), definition());
        // Manifests don't say when a file was written
        long time = snapshot.snapshot().map(found -> found.timestampMillis()).orElse(0L);
        return snapshot.tasks(query.withStats()).map(task -> {
            Optional<DeletionVector> vector = vectors.flatMap(made -> made.of(task));
            return new AddFile(
                    snapshot.table().resolve(task.file().location()).toUri(),
                    IdentityPartitions.values(task, definition()),
                    task.file().fileSizeInBytes(),
                    time,
                    true,
                    query.withStats() ? Optional.of(statistics.of(task.file(), vector.isPresent())) : Optional.empty(),
                    Map.of(),
                    vector,
                    Optional.empty(),
                    Optional.empty());
        });
    }
}
