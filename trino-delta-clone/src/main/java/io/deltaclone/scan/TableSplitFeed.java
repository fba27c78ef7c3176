package io.deltaclone.scan;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.scan.skipping.FileSkipper;
import io.deltaclone.scan.skipping.RoundedTimes;
import io.deltaclone.table.action.AddFile;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.predicate.TupleDomain;
import org.jspecify.annotations.Nullable;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Turns the files that a scan can't skip into splits.
 */
final class TableSplitFeed
        implements SplitFeed
{
    private final TableHandle table;
    private final Snapshot snapshot;
    private final boolean skipping;
    private final boolean withStats;
    private final ExpressionPruner pruner;
    private final Function<DataFile, List<FileSplit>> cutter;
    private final ActionSpool chosen = new ActionSpool();

    private TupleDomain<ColumnHandle> dynamicFilter = TupleDomain.all();
    private FileSkipper skipper;
    private Stream<AddFile> candidates = Stream.empty();
    private @Nullable Iterator<AddFile> files;
    private long knownRows;

    TableSplitFeed(TableHandle table, Snapshot snapshot, boolean skipping, Set<ColumnHandle> dynamicFilterColumns, ExpressionPruner pruner, Function<DataFile, List<FileSplit>> cutter)
    {
        this.table = table;
        this.snapshot = snapshot;
        this.skipping = skipping;
        this.pruner = pruner;
        this.cutter = cutter;
        this.skipper = new FileSkipper(table.root(), table.definition(), table.selection().filter());

        Predicate<Column> fromLog = column -> column.comesFromLog(table.definition());
        boolean wantsRowCounts = table.selection().limit().isPresent() || table.selection().columns().filter(columns -> columns.stream().allMatch(fromLog)).isPresent();
        this.withStats = table.fileFilter().isPresent() || (skipping && (wantsRowCounts || !dynamicFilterColumns.stream().map(Column.class::cast).allMatch(fromLog)));
    }

    @Override
    public boolean advance(TupleDomain<ColumnHandle> currentFilter, Consumer<ConnectorSplit> splits)
    {
        if (skipping) {
            narrow(currentFilter);
        }
        if (files == null) {
            candidates = skipper.candidates(snapshot, withStats);
            files = candidates.iterator();
        }
        if (dynamicFilter.isNone() || knownRows >= table.selection().limit().orElse(Long.MAX_VALUE) || !files.hasNext()) {
            return false;
        }
        AddFile add = files.next();
        if (!skipper.matches(add)) {
            return true;
        }
        DataFile file = DataFile.of(add);
        if (!pruner.matches(file)) {
            return true;
        }
        if (table.fileFilter().isPresent()) {
            if (!table.fileFilter().get().test(add)) {
                return true;
            }
            chosen.add(add.withoutStats());
        }
        knownRows += file.liveRows().orElse(0);
        cutter.apply(file).forEach(splits);
        return true;
    }

    @SuppressWarnings("ReferenceEquality") // a batch passes the same filter for every file, and comparing a large one is slow
    private void narrow(TupleDomain<ColumnHandle> currentFilter)
    {
        if (currentFilter != dynamicFilter) {
            dynamicFilter = currentFilter;
            TupleDomain<Column> filter = table.selection().filter().intersect(RoundedTimes.onStoredValues(currentFilter));
            skipper = new FileSkipper(table.root(), table.definition(), filter);
        }
    }

    @Override
    public Optional<List<Object>> tableExecuteInfo()
    {
        return table.fileFilter().map(_ -> List.of(chosen));
    }

    @Override
    public void close()
    {
        candidates.close();
    }
}
