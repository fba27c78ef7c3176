package io.deltaclone.format.iceberg;

import com.fasterxml.jackson.databind.node.IntNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.airlift.slice.Slice;
import io.deltaclone.format.delta.vector.DeletionVectors;
import io.deltaclone.format.delta.vector.MissingFiles;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.format.parquet.ParquetPages;
import io.deltaclone.format.parquet.writer.ParquetFileWriter;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaStruct;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.schema.DeltaType.Primitive;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.format.CompressionCodec;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.toIntExact;

/**
 * Reads the rows that position delete files and deletion vectors mark, and writes position delete files. Thread-safe.
 */
public final class PositionDeletes
{
    private static final DeltaStruct COLUMNS = DeltaStruct.of(column(MetadataColumns.DELETE_FILE_PATH, Primitive.STRING), column(MetadataColumns.DELETE_FILE_POS, Primitive.LONG));
    private static final int CACHED_BYTES = 32 << 20;
    // A vector's length before it, and its checksum after it
    private static final int FRAME_BYTES = 2 * Integer.BYTES;

    private final IcebergTable table;
    private final ParquetFiles parquet;
    // One file may serve a whole partition's data files
    private final Cache<String, Map<String, Roaring64NavigableMap>> recent = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(CACHED_BYTES)
            .<String, Map<String, Roaring64NavigableMap>>weigher((_, rows) -> Ints.saturatedCast(rows.entrySet().stream().mapToLong(entry -> entry.getKey().length() + entry.getValue().getLongSizeInBytes()).sum()))
            .build();

    public PositionDeletes(IcebergTable table, ParquetFiles parquet)
    {
        this.table = table;
        this.parquet = parquet;
    }

    /**
     * The rows of one data file that any of these delete.
     */
    public Roaring64NavigableMap rowsOf(String dataFile, List<DeleteFile> deletes)
    {
        Roaring64NavigableMap rows = new Roaring64NavigableMap();
        for (DeleteFile file : deletes) {
            Roaring64NavigableMap marked = file.format() == FileFormat.PUFFIN
                    ? readVector(file)
                    : IcebergFailures.guard(file.location(), () -> recent.get(file.location(), () -> read(file))).get(dataFile);
            if (marked != null) {
                rows.or(marked);
            }
        }
        return rows;
    }

    // A Puffin file frames a vector just as Delta's files do.
    private Roaring64NavigableMap readVector(DeleteFile file)
    {
        DeletionVector vector = new DeletionVector(
                "p",
                table.resolve(file.location()).toUri(),
                OptionalInt.of(toIntExact(file.contentOffset())),
                toIntExact(file.contentSizeInBytes() - FRAME_BYTES),
                file.recordCount());
        StoragePath root = table.root();
        return DeletionVectors.load(table.storage(), root, vector, new MissingFiles(root, Optional.empty(), Optional.empty()));
    }

    /**
     * By data file, spelled as in the manifests.
     */
    Map<String, Roaring64NavigableMap> read(DeleteFile file)
            throws IOException
    {
        Map<Slice, Roaring64NavigableMap> rows = new HashMap<>();
        try (ParquetFile input = parquet.open(table.storage().inputFile(table.resolve(file.location())), newSimpleAggregatedMemoryContext());
                ParquetPages pages = input.read(COLUMNS.fields(), ColumnMapping.ID, TupleDomain.all(), 0, Long.MAX_VALUE)) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                Block paths = page.getBlock(0);
                Block positions = page.getBlock(1);
                for (int row = 0; row < page.getPositionCount(); row++) {
                    checkArgument(!paths.isNull(row) && !positions.isNull(row), "a position delete lacks its path or position");
                    Slice path = VARCHAR.getSlice(paths, row);
                    Roaring64NavigableMap marked = rows.get(path);
                    if (marked == null) {
                        marked = new Roaring64NavigableMap();
                        rows.put(path.copy(), marked);
                    }
                    marked.addLong(BIGINT.getLong(positions, row));
                }
            }
        }
        return rows.entrySet().stream().collect(toImmutableMap(entry -> entry.getKey().toStringUtf8(), Map.Entry::getValue));
    }

    /**
     * Sorted by path and position, as the format demands.
     */
    static void write(OutputStream output, SortedMap<Slice, Roaring64NavigableMap> rows)
            throws IOException
    {
        try (ParquetFileWriter writer = ParquetFileWriter.create(output, COLUMNS, ColumnMapping.ID, ParquetFileWriter.portableOptions().build(), CompressionCodec.ZSTD)) {
            PageBuilder page = new PageBuilder(List.of(VARCHAR, BIGINT));
            for (Map.Entry<Slice, Roaring64NavigableMap> file : rows.entrySet()) {
                LongIterator positions = file.getValue().getLongIterator();
                while (positions.hasNext()) {
                    page.declarePosition();
                    VARCHAR.writeSlice(page.getBlockBuilder(0), file.getKey());
                    BIGINT.writeLong(page.getBlockBuilder(1), positions.next());
                    if (page.isFull()) {
                        writer.write(page.build());
                        page.reset();
                    }
                }
            }
            writer.write(page.build());
        }
    }

    private static DeltaField column(NestedField field, DeltaType type)
    {
        return DeltaField.of(field.name(), type).withNullable(false).with(DeltaField.MAPPING_ID, IntNode.valueOf(field.fieldId()));
    }
}
