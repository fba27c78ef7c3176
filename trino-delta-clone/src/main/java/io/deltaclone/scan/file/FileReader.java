package io.deltaclone.scan.file;

import com.google.inject.Inject;
import io.deltaclone.format.delta.vector.DeletionVectors;
import io.deltaclone.format.delta.vector.MissingFiles;
import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.format.parquet.ParquetPages;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StorageFactory;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.object.FileCache;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.file.FileStamp;
import io.deltaclone.table.schema.DeltaField;
import io.trino.filesystem.TrinoInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.plugin.hive.TransformConnectorPageSource;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.predicate.TupleDomain;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.plugin.base.util.Closables.closeAllSuppress;

/**
 * Reads one data file as rows of its table.
 */
public final class FileReader
{
    private final StorageFactory storages;
    private final ParquetFiles parquet;
    private final FileCache cache;

    @Inject
    public FileReader(StorageFactory storages, ParquetFiles parquet, FileCache cache)
    {
        this.storages = storages;
        this.parquet = parquet;
        this.cache = cache;
    }

    /**
     * For table functions, which Trino gives no way to report memory.
     *
     * @param labels one value each, which every row gets after the scan's columns
     */
    public ConnectorPageSource openLabelled(ConnectorSession session, FileScan scan, List<Block> labels)
    {
        TransformConnectorPageSource.Builder pages = TransformConnectorPageSource.builder();
        IntStream.range(0, scan.columns().size()).forEach(pages::column);
        labels.forEach(pages::constantValue);
        return pages.build(open(session, scan, newSimpleAggregatedMemoryContext()));
    }

    public FilePageSource open(ConnectorSession session, FileScan scan, AggregatedMemoryContext parentMemory)
    {
        return open(session, storages.create(session.getIdentity()), scan, parentMemory);
    }

    public FilePageSource open(ConnectorSession session, Storage storage, FileScan scan, AggregatedMemoryContext parentMemory)
    {
        StoragePath path = scan.root().resolveUri(scan.file().path());
        storage.checkAllowed(path);
        MissingFiles missing = new MissingFiles(scan.root(), scan.definition(), scan.table());
        ScanLayout layout = new ScanLayout(scan);
        TupleDomain<List<String>> hint = scan.hint()
                .filter((column, _) -> column.kind() == Column.Kind.TABLE)
                .transformKeys(column -> column.path().stream().map(DeltaField::name).toList());

        AggregatedMemoryContext memory = parentMemory.newAggregatedMemoryContext();
        try {
            Optional<FileStamp> stamp = scan.file().stamp();
            if (stamp.isPresent() && stamp.get().wasOverwritten(storage, path)) {
                throw missing.overwritten(path);
            }
            ParquetFile file = openFile(storage, path, scan.file().size(), memory, ReadSession.parquetOptions(session, parquet.options()));
            try {
                Optional<RowMask> mask = mask(scan, vector -> DeletionVectors.load(storage, scan.root(), vector, missing));
                mask.ifPresent(rows -> memory.newLocalMemoryContext("deletion vector").setBytes(rows.retainedBytes()));
                ParquetPages pages = layout.needsPositions() || mask.isPresent()
                        ? file.readWithPositions(layout.storedColumns(), scan.definition().mapping(), hint, scan.start(), scan.length())
                        : file.read(layout.storedColumns(), scan.definition().mapping(), hint, scan.start(), scan.length());
                return new FilePageSource(path, file, pages, layout.channels(), mask, memory);
            }
            catch (RuntimeException e) {
                closeAllSuppress(e, file);
                throw e;
            }
        }
        catch (IOException | RuntimeException e) {
            memory.close();
            if (e instanceof IOException && ParquetFailures.isMissingFile(e)) {
                throw missing.describe("Data file", path, e);
            }
            throw ParquetFailures.describe(path.toString(), e);
        }
    }

    // The logged size saves a request, but Spark also reads a file whose size the log has wrong
    private ParquetFile openFile(Storage storage, StoragePath path, long loggedSize, AggregatedMemoryContext memory, ParquetReaderOptions options)
            throws IOException
    {
        try {
            return parquet.open(cache.cached(storage.inputFile(path, loggedSize)), memory, options);
        }
        catch (IOException | RuntimeException e) {
            TrinoInputFile measured = storage.inputFile(path);
            if (ParquetFailures.isMissingFile(e) || measured.length() == loggedSize) {
                throw e;
            }
            return parquet.open(measured, memory, options);
        }
    }

    /**
     * Yields the scan's rows without opening the file, if the log tells all about them.
     */
    public static Optional<ConnectorPageSource> fromLog(FileScan scan)
    {
        OptionalLong rows = scan.file().liveRows();
        if (rows.isEmpty() || scan.only().isPresent() || !scan.columns().stream().allMatch(column -> column.comesFromLog(scan.definition()))) {
            return Optional.empty();
        }
        // The file's first split stands in for all of them
        return Optional.of(new ConstantPageSource(scan.start() == 0 ? rows.getAsLong() : 0, new ScanLayout(scan).channels()));
    }

    private static Optional<RowMask> mask(FileScan scan, Function<DeletionVector, Roaring64NavigableMap> loader)
    {
        Optional<Roaring64NavigableMap> deleted = scan.file().deletionVector().map(loader);
        if (scan.only().isEmpty()) {
            return deleted.map(RowMask::without);
        }
        Roaring64NavigableMap wanted = loader.apply(scan.only().get());
        deleted.ifPresent(wanted::andNot);
        return Optional.of(RowMask.only(wanted));
    }
}
