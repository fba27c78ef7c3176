package io.deltaclone.write.merge;

import com.google.common.collect.ImmutableList;
import io.deltaclone.format.delta.vector.DeletionVectors;
import io.deltaclone.scan.file.FilePageSource;
import io.deltaclone.scan.file.FileReader;
import io.deltaclone.scan.file.FileScan;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.write.common.Fragment.FileChange;
import io.deltaclone.write.common.WriteTarget;
import io.deltaclone.write.file.NewFiles;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SourcePage;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.stream.Collectors.groupingBy;

/**
 * Takes rows out of data files: with a deletion vector where the table enables them, or else by copying the other rows.
 * The file itself is only read, since it may belong to the table's source.
 */
public final class RowRemover
{
    private final ConnectorSession session;
    private final FileReader reader;
    private final Storage storage;
    private final StoragePath root;
    private final NewFiles files;
    private final WriteTarget target;
    private final ChangeWriter changes;
    private final VectorWriter vectors;

    /**
     * @param root the folder of the table whose log names the files that lose rows
     */
    public RowRemover(ConnectorSession session, FileReader reader, Storage storage, StoragePath root, NewFiles files, ChangeWriter changes)
    {
        this.root = root;
        this.session = session;
        this.reader = reader;
        this.storage = storage;
        this.files = files;
        this.target = files.target();
        this.changes = changes;
        this.vectors = new VectorWriter(files);
    }

    public List<FileChange> remove(Collection<RemovedRows> removals)
    {
        List<FileChange> results = new ArrayList<>();
        try {
            // A partition at a time, as the engine does not count a merge sink's memory and each open file holds a row group
            for (List<RemovedRows> partition : removals.stream().collect(groupingBy(rows -> rows.file().partitionValues())).values()) {
                for (RemovedRows rows : partition) {
                    results.add(remove(rows));
                }
                changes.endPartition();
            }
            vectors.endFile();
        }
        catch (IOException e) {
            throw files.failure(e);
        }
        return results;
    }

    private FileChange remove(RemovedRows rows)
            throws IOException
    {
        DataFile file = rows.file();
        List<Column> columns = ImmutableList.<Column>builder().addAll(target.columnsToMove()).add(Column.ROW_INDEX).build();
        FileScan scan = FileScan.whole(root, target.definition(), file, columns);
        try (FilePageSource source = reader.open(session, storage, scan, files.memory())) {
            long physicalRows = source.physicalRows();
            boolean keepsRows = physicalRows > file.deletionVector().map(DeletionVector::cardinality).orElse(0L) + rows.count();
            boolean copiesRows = keepsRows && !target.writesDeletionVectors();
            if (copiesRows || target.writesChangeFeed()) {
                sortRows(source, rows, copiesRows);
            }
            return new FileChange(file.path(), physicalRows, keepsRows && !copiesRows ? Optional.of(vectors.write(allDeleted(rows))) : Optional.empty());
        }
    }

    private void sortRows(FilePageSource source, RemovedRows rows, boolean copiesRows)
            throws InterruptedIOException
    {
        int tableColumns = target.definition().schema().fields().size();
        while (!source.isFinished()) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("the task was stopped");
            }
            SourcePage next = source.getNextSourcePage();
            if (next == null) {
                continue;
            }
            Page page = next.getPage();
            if (target.writesChangeFeed()) {
                changes.deleted(select(page, tableColumns, rows.deleted()::contains));
                changes.beforeUpdate(select(page, tableColumns, rows.updated()::contains));
            }
            if (copiesRows) {
                changes.unchanged(select(page, page.getChannelCount() - 1, index -> !rows.deleted().contains(index) && !rows.updated().contains(index)));
            }
        }
    }

    private static Page select(Page page, int channels, LongPredicate rowIndexes)
    {
        Block indexes = page.getBlock(page.getChannelCount() - 1);
        int[] positions = new int[page.getPositionCount()];
        int count = 0;
        for (int position = 0; position < positions.length; position++) {
            if (rowIndexes.test(BIGINT.getLong(indexes, position))) {
                positions[count++] = position;
            }
        }
        Page columns = page.getColumns(IntStream.range(0, channels).toArray());
        return count == positions.length ? columns : columns.getPositions(positions, 0, count);
    }

    private Roaring64NavigableMap allDeleted(RemovedRows rows)
    {
        Roaring64NavigableMap deleted = rows.file().deletionVector()
                .map(vector -> DeletionVectors.load(storage, root, target.definition(), vector))
                .orElseGet(Roaring64NavigableMap::new);
        deleted.or(rows.deleted());
        deleted.or(rows.updated());
        return deleted;
    }
}
