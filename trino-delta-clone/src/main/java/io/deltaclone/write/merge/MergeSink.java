package io.deltaclone.write.merge;

import io.airlift.slice.Slice;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.write.common.Fragment;
import io.deltaclone.write.common.Fragment.RowTally;
import io.deltaclone.write.expression.term.Environment;
import io.deltaclone.write.file.FragmentReports;
import io.deltaclone.write.file.NewFiles;
import io.deltaclone.write.rule.RowRules;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.ConnectorMergeSink;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TinyintType.TINYINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * Runs DELETE, UPDATE and MERGE on a worker. New rows are written as they come. Removed rows are only noted, as all those of a file
 * reach one sink, which deals with the file at the end.
 */
public final class MergeSink
        implements ConnectorMergeSink
{
    private static final int FILE_FIELD = 0;
    private static final int POSITION_FIELD = 1;
    private static final int ROW_ID_FIELD = 2;

    private final NewFiles files;
    private final ChangeWriter changes;
    private final RowRemover remover;
    private final Environment environment;
    private final RowRules updateRules;
    private final int[] tableChannels;
    private final Map<Slice, RemovedRows> removals = new HashMap<>();
    // Made with the first inserted row, so that rules which can't be evaluated don't stop a DELETE
    private @Nullable RowRules insertRules;
    private long insertedRows;

    public MergeSink(NewFiles files, ChangeWriter changes, RowRemover remover, Environment environment, List<Set<String>> assignments)
    {
        this.files = files;
        this.changes = changes;
        this.remover = remover;
        this.environment = environment;
        this.updateRules = RowRules.forUpdate(files.target().definition(), environment, assignments);
        this.tableChannels = IntStream.range(0, files.target().definition().schema().fields().size()).toArray();
    }

    @Override
    public void storeMergedRows(Page page)
    {
        Page inserts = withOperation(page, INSERT_OPERATION_NUMBER);
        if (inserts.getPositionCount() > 0) {
            if (insertRules == null) {
                insertRules = RowRules.forMergeInsert(files.target().definition(), environment);
            }
            changes.inserted(insertRules.apply(inserts.getColumns(tableChannels)));
            insertedRows += inserts.getPositionCount();
        }
        Page updates = withOperation(page, UPDATE_INSERT_OPERATION_NUMBER);
        if (updates.getPositionCount() > 0) {
            changes.updated(updateRules.apply(updates.getColumns(tableChannels)), origins(updates).get(ROW_ID_FIELD));
        }
        note(withOperation(page, DELETE_OPERATION_NUMBER), RemovedRows::deleted);
        note(withOperation(page, UPDATE_DELETE_OPERATION_NUMBER), RemovedRows::updated);
    }

    @Override
    public long getCompletedBytes()
    {
        return changes.writtenBytes();
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish()
    {
        List<Fragment> fragments = new ArrayList<>(remover.remove(removals.values()));
        fragments.addAll(changes.finish());
        fragments.add(new RowTally(insertedRows, count(RemovedRows::updated), count(RemovedRows::deleted)));
        Stream.ofNullable(insertRules).flatMap(RowRules::identityMarks).forEach(fragments::add);
        return CompletableFuture.completedFuture(FragmentReports.encode(fragments, files));
    }

    @Override
    public void abort()
    {
        files.discardAll();
    }

    private Page withOperation(Page page, int operation)
    {
        Block operations = page.getBlock(tableChannels.length);
        int[] positions = IntStream.range(0, page.getPositionCount()).filter(position -> TINYINT.getByte(operations, position) == operation).toArray();
        return page.getPositions(positions, 0, positions.length);
    }

    private void note(Page page, Function<RemovedRows, Roaring64NavigableMap> kind)
    {
        if (page.getPositionCount() == 0) {
            return;
        }
        List<Block> origins = origins(page);
        for (int position = 0; position < page.getPositionCount(); position++) {
            Slice file = VARCHAR.getSlice(origins.get(FILE_FIELD), position);
            RemovedRows rows = removals.get(file);
            if (rows == null) {
                rows = RemovedRows.none(DataFile.fromJson(file.toStringUtf8()));
                removals.put(file.copy(), rows);
            }
            kind.apply(rows).addLong(BIGINT.getLong(origins.get(POSITION_FIELD), position));
        }
    }

    private long count(Function<RemovedRows, Roaring64NavigableMap> kind)
    {
        return removals.values().stream().map(kind).mapToLong(Roaring64NavigableMap::getLongCardinality).sum();
    }

    /**
     * The fields of {@link Column#MERGE_ROW_ID}.
     */
    private static List<Block> origins(Page page)
    {
        return RowBlock.getRowFieldsFromBlock(page.getBlock(page.getChannelCount() - 1));
    }
}
