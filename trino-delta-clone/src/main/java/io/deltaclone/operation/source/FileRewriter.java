package io.deltaclone.operation.source;

import com.google.common.base.Suppliers;
import com.google.common.io.CountingOutputStream;
import io.airlift.units.DataSize;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.parquet.ParquetFailures;
import io.deltaclone.format.parquet.ParquetFile;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.format.parquet.ParquetPages;
import io.deltaclone.format.parquet.writer.ParquetFileWriter;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.storage.StagedFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import org.apache.parquet.format.CompressionCodec;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

/**
 * Writes files into a clone's folder in place of a source's. Thread-safe.
 */
public final class FileRewriter
{
    // A rewrite holds a row group on the heap and keeps a processor busy, so fewer run at once than copies do
    private static final Semaphore TURNS = new Semaphore(Runtime.getRuntime().availableProcessors());
    private static final DataSize ROW_GROUP_SIZE = DataSize.of(64, MEGABYTE);

    private final ParquetFiles parquet;
    private final TableVersion source;
    private final Storage storage;
    private final StoragePath root;
    private final Supplier<FileKeySet> committed;
    private final TableDefinition retainer;
    private final Runnable checkCancelled;

    public FileRewriter(ParquetFiles parquet, TableVersion source, CloneFolder target)
    {
        this.parquet = parquet;
        this.source = source;
        this.storage = target.storage();
        this.root = target.root();
        this.committed = Suppliers.memoize(() -> target.existing().map(FileRewriter::copiesIn).orElseGet(FileKeySet::new));
        this.retainer = target.existing().map(Snapshot::definition).orElse(source.definition());
        this.checkCancelled = target.checkCancelled();
    }

    /**
     * The file, if the clone has committed it, or an earlier try has left it and no VACUUM is about to take it.
     */
    private Optional<StoredFile> findWritten(Rewrite rewrite)
    {
        StoragePath path = root.child(rewrite.name());
        try {
            return storage.find(path).filter(file -> committed.get().contains(FileKey.of(path))
                    || file.lastModified().isAfter(Copier.reusableSince(retainer)));
        }
        catch (IOException e) {
            throw Failures.ofStorage("reach", path, e);
        }
    }

    public boolean isCommitted(Rewrite rewrite)
    {
        return committed.get().contains(FileKey.of(root.child(rewrite.name())));
    }

    /**
     * Meets whatever the change would refuse, and writes nothing.
     */
    public void rehearse(Rewrite rewrite)
    {
        inTurn(rewrite, () -> read(rewrite, _ -> {}));
    }

    /**
     * @return the size of the new file
     */
    public long write(Rewrite rewrite)
    {
        return findWritten(rewrite).map(StoredFile::size).orElseGet(() -> inTurn(rewrite, () -> writeAnew(rewrite)));
    }

    private long writeAnew(Rewrite rewrite)
            throws IOException
    {
        try (StagedFile file = storage.stage(root.child(rewrite.name()), newSimpleAggregatedMemoryContext())) {
            CountingOutputStream output = new CountingOutputStream(file.output());
            ParquetFileWriter writer = ParquetFileWriter.create(
                    output,
                    rewrite.written(),
                    source.definition().mapping(),
                    ParquetFileWriter.portableOptions().setMaxBlockSize(ROW_GROUP_SIZE).build(),
                    CompressionCodec.ZSTD);
            read(rewrite, writer::write);
            writer.close();
            // The name promises the content that was listed
            if (rewrite.stamp().isPresent() && rewrite.stamp().get().wasOverwritten(source.storage(), rewrite.file())) {
                throw new TrinoException(
                        DELTA_CLONE_FILE_MISSING,
                        "File %s has been overwritten since it was listed. Run the statement again".formatted(rewrite.file()));
            }
            file.publish();
            return output.getCount();
        }
    }

    /**
     * @return the number of rows
     */
    private long read(Rewrite rewrite, PageConsumer consumer)
            throws IOException
    {
        long rows = 0;
        try (ParquetFile file = open(rewrite);
                ParquetPages pages = file.read(rewrite.read(), rewrite.readBy(), TupleDomain.all(), 0, Long.MAX_VALUE)) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                checkCancelled.run();
                consumer.accept(rewrite.change().apply(page.getPage()));
                rows += page.getPositionCount();
            }
        }
        return rows;
    }

    private ParquetFile open(Rewrite rewrite)
    {
        source.storage().checkAllowed(rewrite.file());
        try {
            return parquet.open(source.storage().inputFile(rewrite.file(), rewrite.size()), newSimpleAggregatedMemoryContext());
        }
        catch (IOException e) {
            throw ParquetFailures.describe(rewrite.file().toString(), e);
        }
    }

    private long inTurn(Rewrite rewrite, Step step)
    {
        TURNS.acquireUninterruptibly();
        try {
            checkCancelled.run();
            return step.run();
        }
        catch (IOException | UncheckedIOException e) {
            throw Failures.ofStorage("rewrite %s into".formatted(rewrite.file()), root, e);
        }
        finally {
            TURNS.release();
        }
    }

    private static FileKeySet copiesIn(Snapshot clone)
    {
        FileKeySet copies = new FileKeySet();
        try (Stream<AddFile> files = clone.files(FileQuery.WITHOUT_STATS)) {
            files.map(add -> clone.root().resolveUri(add.path())).filter(CopyNames::isCopy).map(FileKey::of).forEach(copies::add);
        }
        return copies;
    }

    private interface Step
    {
        long run()
                throws IOException;
    }

    private interface PageConsumer
    {
        void accept(Page page)
                throws IOException;
    }
}
