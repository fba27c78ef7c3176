package io.deltaclone.operation.source.iceberg;

import com.google.common.collect.Maps;
import io.deltaclone.format.iceberg.DeltaStatistics;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IdentityPartitions;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.operation.source.CloneFolder;
import io.deltaclone.operation.source.FileRewriter;
import io.deltaclone.operation.source.ForeignVersion;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.lineage.SourceFormat;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import org.apache.iceberg.FileScanTask;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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
    private final DeltaLayout layout;
    private final ParquetFiles parquet;
    private final FileWork fileWork;
    // By the location of the file that each stands in for
    private final Map<String, Rewritten> rewritten = new ConcurrentHashMap<>();
    private Optional<DeltaVectors> vectors = Optional.empty();

    private record Rewritten(StoragePath path, long size, long growth) {}

    IcebergVersion(IcebergSnapshot snapshot, DeltaLayout layout, ParquetFiles parquet, FileWork fileWork)
    {
        this.snapshot = snapshot;
        this.root = snapshot.table().root();
        this.layout = layout;
        this.parquet = parquet;
        this.fileWork = fileWork;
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
        long growth = rewritten.values().stream().mapToLong(Rewritten::growth).sum();
        return new FileTotals(layout.totals().files(), layout.totals().bytes() + growth);
    }

    @Override
    public void prepareFor(CloneFolder target)
    {
        target.existing().filter(clone -> DeltaLayout.isCloneOf(snapshot, clone))
                .ifPresent(clone -> checkNamesKeepTheirFields(clone.definition().schema(), definition().schema()));
        if (layout.rewrites().areNeeded()) {
            FileRewriter rewriter = new FileRewriter(parquet, this, target);
            try (Stream<FileScanTask> tasks = snapshot.tasks(false)) {
                fileWork.forEach(tasks, target.checkCancelled(), task -> layout.rewrites().of(task).ifPresent(rewrite -> {
                    long size = rewriter.write(rewrite);
                    rewritten.put(task.file().location(), new Rewritten(target.root().child(rewrite.name()), size, size - rewrite.size()));
                }));
            }
        }
        if (layout.hasDeletes()) {
            DeltaVectors made = new DeltaVectors(snapshot.table(), parquet, target.storage(), target.root());
            target.existing().ifPresent(made::reuseThoseOf);
            try (Stream<FileScanTask> tasks = snapshot.tasks(false)) {
                fileWork.forEach(tasks.filter(task -> !task.deletes().isEmpty()), target.checkCancelled(), made::make);
            }
            vectors = Optional.of(made);
        }
    }

    // Names are chosen anew once the clone's base has left its log. The statistics of the files that stay must not pass to another field.
    private void checkNamesKeepTheirFields(DeltaType before, DeltaType after)
    {
        if (before instanceof DeltaStruct old && after instanceof DeltaStruct struct) {
            Map<String, DeltaField> byName = Maps.uniqueIndex(old.fields(), field -> field.physicalName(ColumnMapping.NAME));
            for (DeltaField field : struct.fields()) {
                DeltaField earlier = byName.getOrDefault(field.physicalName(ColumnMapping.NAME), field);
                if (!earlier.mappingId().equals(field.mappingId())) {
                    throw snapshot.table().notForDelta(
                            "column %s is stored under the name that the clone has for %s. Clone to a new name"
                                    .formatted(field.name(), earlier.name()));
                }
                checkNamesKeepTheirFields(earlier.type(), field.type());
            }
        }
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
            Optional<Rewritten> own = Optional.ofNullable(rewritten.get(task.file().location()));
            Set<Integer> unmeasured = own.isPresent() ? layout.rewrites().filledColumns(task) : Set.of();
            return new AddFile(
                    own.map(Rewritten::path).orElseGet(() -> snapshot.table().resolve(task.file().location())).toUri(),
                    IdentityPartitions.values(task, definition()),
                    own.map(Rewritten::size).orElse(task.file().fileSizeInBytes()),
                    time,
                    true,
                    query.withStats() ? Optional.of(statistics.of(task.file(), vector.isPresent(), unmeasured)) : Optional.empty(),
                    Map.of(),
                    vector,
                    Optional.empty(),
                    Optional.empty());
        });
    }
}
