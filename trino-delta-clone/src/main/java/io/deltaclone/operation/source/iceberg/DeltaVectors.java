package io.deltaclone.operation.source.iceberg;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.vector.DeletionVectors;
import io.deltaclone.format.iceberg.IcebergFailures;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.iceberg.PositionDeletes;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.StoredFiles;
import io.trino.spi.TrinoException;
import org.apache.iceberg.FileScanTask;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_ICEBERG_METADATA;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.util.stream.Collectors.joining;

/**
 * Turns the deletes of each data file into a deletion vector in the clone's folder. Its name follows from the data file and its
 * delete files, so a refresh knows it again without reading them. Thread-safe.
 */
final class DeltaVectors
{
    private static final int FORMAT_VERSION = 1;
    private static final int OFFSET = 1;

    private final PositionDeletes deletes;
    private final Storage storage;
    private final StoragePath root;
    private final Map<UUID, Measure> committed = new HashMap<>();
    private final Map<UUID, Measure> made = new ConcurrentHashMap<>();

    DeltaVectors(IcebergTable source, ParquetFiles parquet, Storage storage, StoragePath root)
    {
        this.deletes = new PositionDeletes(source, parquet);
        this.storage = storage;
        this.root = root;
    }

    /**
     * Call it before the others.
     */
    void reuseThoseOf(Snapshot clone)
    {
        StoredFiles stored = StoredFiles.list(storage, root);
        try (Stream<AddFile> files = clone.files(FileQuery.WITHOUT_STATS)) {
            files.flatMap(add -> add.deletionVector().stream()).forEach(vector -> vector.file(root)
                    .filter(file -> file.parent().equals(root) && stored.contains(file))
                    .flatMap(CopyNames::vectorId)
                    .ifPresent(id -> committed.put(id, new Measure(vector.sizeInBytes(), vector.cardinality()))));
        }
    }

    void make(FileScanTask task)
    {
        UUID id = idOf(task);
        Measure known = committed.get(id);
        if (known != null) {
            made.put(id, known);
            return;
        }
        Roaring64NavigableMap rows = deletes.rowsOf(task.file().location(), task.deletes());
        // A partition's delete file need not mention each of its data files
        if (rows.isEmpty()) {
            return;
        }
        if (Long.compareUnsigned(rows.last(), task.file().recordCount()) >= 0) {
            throw new TrinoException(DELTA_CLONE_BAD_ICEBERG_METADATA, "A delete marks row %s of %s, which has %s rows. Rewrite that file with the engine that wrote the table"
                    .formatted(rows.last(), task.file().location(), task.file().recordCount()));
        }
        byte[] bitmap = DeletionVectors.serialize(rows);
        StoragePath path = root.child(DeletionVector.fileName(id));
        IcebergFailures.guard(path, () -> {
            try (StagedFile file = storage.stage(path, newSimpleAggregatedMemoryContext())) {
                file.output().write(FORMAT_VERSION);
                DeletionVectors.writeFramed(file.output(), bitmap);
                file.publish();
                return path;
            }
        });
        made.put(id, new Measure(bitmap.length, rows.getLongCardinality()));
    }

    /**
     * Empty if none of the file's rows is deleted.
     */
    Optional<DeletionVector> of(FileScanTask task)
    {
        if (task.deletes().isEmpty()) {
            return Optional.empty();
        }
        UUID id = idOf(task);
        return Optional.ofNullable(made.get(id))
                .map(measure -> new DeletionVector("p", root.child(DeletionVector.fileName(id)).toUri(), OptionalInt.of(OFFSET), measure.bytes(), measure.rows()));
    }

    private UUID idOf(FileScanTask task)
    {
        String deleteFiles = task.deletes().stream().map(file -> file.location() + "@" + file.contentOffset()).sorted().collect(joining("\0"));
        return CopyNames.vectorMadeFrom(task.file().location() + "\0" + deleteFiles);
    }

    private record Measure(int bytes, long rows) {}
}
