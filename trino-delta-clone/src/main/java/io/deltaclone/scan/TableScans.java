package io.deltaclone.scan;

import com.google.inject.Inject;
import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.format.parquet.DerivedPage;
import io.deltaclone.scan.file.ConstantPageSource;
import io.deltaclone.scan.file.FileReader;
import io.deltaclone.scan.file.FileScan;
import io.deltaclone.scan.file.ReadConfig;
import io.deltaclone.scan.file.ReadSession;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.DataFile;
import io.deltaclone.scan.skipping.FileSkipper;
import io.deltaclone.scan.skipping.RoundedTimes;
import io.deltaclone.storage.object.FileCache;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.NodeManager;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.EmptyPageSource;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.predicate.TupleDomain;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Scans a table: splits on the coordinator, pages on the workers.
 */
public final class TableScans
{
    private final DeltaLogs logs;
    private final FileReader reader;
    private final SplitSources splitSources;
    private final ConnectorExpressionEvaluator evaluator;
    private final NodeManager nodes;
    private final FileCache cache;
    private final double minimumSplitWeight;
    private final int domainCompactionThreshold;

    @Inject
    public TableScans(DeltaLogs logs, FileReader reader, SplitSources splitSources, ConnectorExpressionEvaluator evaluator, NodeManager nodes, FileCache cache, ReadConfig config)
    {
        this.nodes = nodes;
        this.cache = cache;
        this.logs = logs;
        this.reader = reader;
        this.splitSources = splitSources;
        this.evaluator = evaluator;
        this.minimumSplitWeight = config.getMinimumAssignedSplitWeight();
        this.domainCompactionThreshold = config.getDomainCompactionThreshold();
    }

    public ConnectorSplitSource splits(ConnectorSession session, TableHandle table, Set<ColumnHandle> dynamicFilterColumns, Constraint constraint)
    {
        if (table.selection().singleRow()) {
            return new FixedSplitSource(new SingleRowSplit(table.version()));
        }
        if (table.work().isPresent()) {
            return table.work().orElseThrow().get();
        }
        boolean skipping = ReadSession.skipsData(session);
        ExpressionPruner pruner = new ExpressionPruner(evaluator, session, table, skipping ? constraint : Constraint.alwaysTrue());
        SplitFeed feed = new TableSplitFeed(table, table.snapshot(logs, session), skipping, dynamicFilterColumns, pruner, cutter(session));
        long clusterThreads = (long) Math.max(1, nodes.getWorkerNodes().size()) * Runtime.getRuntime().availableProcessors();
        SplitFeed bundles = new BundlingFeed(feed, clusterThreads, (long) (ReadSession.maxSplitBytes(session) * minimumSplitWeight));
        return splitSources.of(bundles, skipping ? ReadSession.dynamicFilterWaitMillis(session) : 0);
    }

    public Function<DataFile, List<FileSplit>> cutter(ConnectorSession session)
    {
        long maxBytes = ReadSession.maxSplitBytes(session);
        boolean sticky = cache.isEnabled() && nodes.getWorkerNodes().size() > 1;
        return file -> FileSplit.cut(file, maxBytes, minimumSplitWeight, sticky);
    }

    public ConnectorPageSource pages(ConnectorSession session, TableHandle table, ConnectorSplit split, List<Column> columns, DynamicFilter dynamicFilter, AggregatedMemoryContext memory)
    {
        if (split instanceof SplitBundle bundle) {
            return new BundlePageSource(bundle, part -> pages(session, table, part, columns, dynamicFilter, memory));
        }
        if (!(split instanceof FileSplit part)) {
            return new ConstantPageSource(1, columns.stream().map(column -> DerivedPage.constant(column.type().createNullBlock())).toList());
        }
        boolean skipping = ReadSession.skipsData(session);
        TupleDomain<Column> filter = skipping
                ? table.selection().hint().intersect(RoundedTimes.onStoredValues(dynamicFilter.getCurrentPredicate()))
                : TupleDomain.all();
        if (excludes(filter, table, part.file())) {
            return new EmptyPageSource();
        }
        TupleDomain<Column> hint = filter.filter((column, _) -> FileSkipper.canSkipBy(column) && !column.partitions(table.definition())).simplify(domainCompactionThreshold);
        FileScan scan = new FileScan(table.root(), table.definition(), part.file(), columns, part.start(), part.length(), hint, Optional.empty(), Optional.of(table.name()));
        return (skipping ? FileReader.fromLog(scan) : Optional.<ConnectorPageSource>empty()).orElseGet(() -> reader.open(session, scan, memory));
    }

    // A dynamic filter may arrive after its split was made
    private static boolean excludes(TupleDomain<Column> filter, TableHandle table, DataFile file)
    {
        return filter.isNone() || filter.getDomains().orElseThrow().entrySet().stream()
                .filter(entry -> entry.getKey().comesFromLog(table.definition()))
                .anyMatch(entry -> !entry.getValue().includesNullableValue(file.valueOf(entry.getKey(), table.root(), table.definition().mapping())));
    }
}
