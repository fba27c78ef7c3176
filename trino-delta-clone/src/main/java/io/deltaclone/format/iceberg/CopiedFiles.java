package io.deltaclone.format.iceberg;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import io.airlift.slice.Slice;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.trino.filesystem.TrinoInput;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.puffin.StandardBlobTypes;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static java.lang.Math.toIntExact;

/**
 * A deep clone's files. Data files and equality deletes are copied as they are. Position deletes and deletion vectors name their
 * data files, so they are written anew. Every name follows from the origin, so a copy is known again. Thread-safe.
 */
public final class CopiedFiles
{
    private static final int PUFFIN_HEADER_BYTES = 4;
    private static final Duration ORPHANS_SAFE_FOR = Duration.ofHours(12);

    private final IcebergTable source;
    private final PositionDeletes deletes;
    private final StorageFileIO target;
    private final StoragePath folder;
    private final Instant orphansSafeSince;
    private final Supplier<FileKeySet> committed;

    /**
     * @param existing the table that the folder holds
     */
    public CopiedFiles(IcebergTable source, ParquetFiles parquet, Storage targetStorage, StoragePath targetRoot, Optional<IcebergTable> existing)
    {
        this.orphansSafeSince = existing.isPresent() ? Instant.now().minus(ORPHANS_SAFE_FOR) : Instant.MIN;
        this.committed = Suppliers.memoize(() -> filesOf(existing));
        this.source = source;
        this.deletes = new PositionDeletes(source, parquet);
        this.target = new StorageFileIO(targetStorage);
        this.folder = targetRoot.child("data");
    }

    public static boolean isRewritten(ContentFile<?> file)
    {
        return file.content() == FileContent.POSITION_DELETES;
    }

    /**
     * Goes by the path alone, which is all that a position delete has. Iceberg never rewrites a file in place.
     */
    public StoragePath copyOf(String location)
    {
        return folder.child(CopyNames.copyOfImmutable(source.storage().locate(location)));
    }

    /**
     * An older copy is made again: while the table does not name it, remove_orphan_files may take it.
     */
    public Instant reusableSince(StoragePath copy)
    {
        return committed.get().contains(FileKey.of(copy)) ? Instant.MIN : orphansSafeSince;
    }

    /**
     * A file that an earlier job has made, if it may be kept.
     */
    public Optional<StoredFile> findReusable(StoragePath path)
    {
        return IcebergFailures.guard(path, () -> target.storage().find(path))
                .filter(file -> file.lastModified().isAfter(reusableSince(path)));
    }

    /**
     * @param framed the bitmap between its length and its checksum
     */
    public static Blob vectorBlob(StoragePath dataFile, long cardinality, byte[] framed)
    {
        List<Integer> fields = List.of(MetadataColumns.ROW_POSITION.fieldId());
        Map<String, String> properties =
                ImmutableMap.of("referenced-data-file", dataFile.toString(), "cardinality", Long.toString(cardinality));
        return new Blob(StandardBlobTypes.DV_V1, fields, -1, -1, ByteBuffer.wrap(framed), null, properties);
    }

    public DataFile entryFor(PartitionSpec spec, DataFile file)
    {
        return DataFiles.builder(spec).copy(file).withPath(copyOf(file.location()).toString()).build();
    }

    /**
     * Writes the file, if it {@link #isRewritten}.
     */
    public DeleteFile entryFor(PartitionSpec spec, DeleteFile file)
    {
        FileMetadata.Builder entry = FileMetadata.deleteFileBuilder(spec).copy(file);
        if (!isRewritten(file)) {
            return entry.ofEqualityDeletes(Ints.toArray(file.equalityFieldIds())).withPath(copyOf(file.location()).toString()).build();
        }
        entry.withSplitOffsets(null).withReferencedDataFile(file.referencedDataFile() == null ? null : copyOf(file.referencedDataFile()).toString());
        return IcebergFailures.guard(file.location(), () -> file.format() == FileFormat.PUFFIN ? rewriteVector(file, entry) : rewritePositions(file, entry));
    }

    private DeleteFile rewritePositions(DeleteFile file, FileMetadata.Builder entry)
            throws IOException
    {
        SortedMap<Slice, Roaring64NavigableMap> rows = new TreeMap<>();
        deletes.read(file).forEach((dataFile, positions) -> rows.computeIfAbsent(utf8Slice(copyOf(dataFile).toString()), _ -> new Roaring64NavigableMap()).or(positions));
        StoragePath path = copyOf(file.location());
        long size = writeIfAbsent(path, output -> PositionDeletes.write(output, rows));
        long count = rows.values().stream().mapToLong(Roaring64NavigableMap::getLongCardinality).sum();
        // Readers tell by these bounds which data files the deletes are for
        Function<Map.Entry<Slice, Roaring64NavigableMap>, Map<Integer, ByteBuffer>> bound = dataFile -> dataFile == null
                ? Map.of()
                : Map.of(MetadataColumns.DELETE_FILE_PATH.fieldId(), dataFile.getKey().toByteBuffer());
        return entry.withPath(path.toString())
                .withFileSizeInBytes(size)
                .withMetrics(new Metrics(count, null, null, null, null, bound.apply(rows.firstEntry()), bound.apply(rows.lastEntry())))
                .build();
    }

    // A Puffin file may hold vectors that later ones have replaced, so each live one gets its own.
    private DeleteFile rewriteVector(DeleteFile file, FileMetadata.Builder entry)
            throws IOException
    {
        byte[] vector = new byte[toIntExact(file.contentSizeInBytes())];
        try (TrinoInput input = source.storage().inputFile(source.resolve(file.location())).newInput()) {
            input.readFully(file.contentOffset(), vector, 0, vector.length);
        }
        StoragePath path = copyOf(file.location() + "@" + file.contentOffset() + ".puffin");
        if (findReusable(path).isEmpty()) {
            OutputFile output = target.newOutputFile(path.toString());
            try (PuffinWriter writer = Puffin.write(output).build()) {
                writer.add(vectorBlob(copyOf(file.referencedDataFile()), file.recordCount(), vector));
            }
        }
        return entry.withPath(path.toString()).withFileSizeInBytes(target.storage().inputFile(path).length()).withContentOffset(PUFFIN_HEADER_BYTES).build();
    }

    private long writeIfAbsent(StoragePath path, Content content)
            throws IOException
    {
        if (findReusable(path).isEmpty()) {
            try (StagedFile file = target.storage().stage(path, newSimpleAggregatedMemoryContext())) {
                content.writeTo(file.output());
                file.publish();
            }
        }
        return target.storage().inputFile(path).length();
    }

    private interface Content
    {
        void writeTo(OutputStream output)
                throws IOException;
    }

    private static FileKeySet filesOf(Optional<IcebergTable> existing)
    {
        FileKeySet keys = new FileKeySet();
        existing.ifPresent(table -> {
            try (Stream<ContentFile<?>> files = table.current().files()) {
                files.forEach(file -> keys.add(FileKey.of(table.resolve(file.location()))));
            }
        });
        return keys;
    }
}
