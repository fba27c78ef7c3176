package io.deltaclone.scan.skipping;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.schema.ColumnMapping;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.schema.DeltaType;
import io.deltaclone.table.value.PartitionValues;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Tells from the log which files may hold rows that match a filter. The answer is exact for columns that come from the log.
 */
public final class FileSkipper
{
    private static final int MAX_REMEMBERED_PARTITIONS = 10_000;

    private final StoragePath root;
    private final ColumnMapping mapping;
    private final TupleDomain<Column> filter;
    private final List<PartitionTest> partitionTests = new ArrayList<>();
    private final Map<Column, Domain> fileTests = new HashMap<>();
    private final List<StatisticsTest> statisticsTests = new ArrayList<>();
    private final FileStatistics.Parser parser;

    public FileSkipper(StoragePath root, TableDefinition table, TupleDomain<Column> filter)
    {
        this.root = root;
        this.mapping = table.mapping();
        this.filter = filter;
        List<Column> withStatistics = new ArrayList<>();
        filter.getDomains().orElse(Map.of()).forEach((column, domain) -> {
            if (column.partitions(table)) {
                partitionTests.add(new PartitionTest(column.field(), column.field().physicalName(table.mapping()), domain, new ConcurrentHashMap<>()));
            }
            else if (column.comesFromLog(table)) {
                fileTests.put(column, domain);
            }
            else if (canSkipBy(column)) {
                withStatistics.add(column);
                statisticsTests.add(new StatisticsTest(column.leaf(), domain.isNullAllowed(), domain.getValues().getRanges().getOrderedRanges(), NativeOrder.of(column.leaf().type())));
            }
        });
        this.parser = new FileStatistics.Parser(withStatistics, table);
    }

    public static boolean canSkipBy(Column column)
    {
        DeltaType type = column.leaf().type();
        return column.kind() == Column.Kind.TABLE
                && (type instanceof DeltaType.Decimal || (type instanceof DeltaType.Primitive && type != DeltaType.Primitive.VARIANT && type != DeltaType.Primitive.VOID));
    }

    /**
     * The snapshot's files that may match. The stream must be closed.
     */
    public Stream<AddFile> files(Snapshot snapshot, boolean withStats)
    {
        return candidates(snapshot, withStats).filter(this::matches);
    }

    /**
     * The snapshot's files, less those that the log can pass over unread. Each must still be tested.
     */
    public Stream<AddFile> candidates(Snapshot snapshot, boolean withStats)
    {
        if (filter.isNone()) {
            return Stream.empty();
        }
        TupleDomain<DeltaField> hint = filter.filter((column, _) -> column.depth() == 0 && canSkipBy(column)).transformKeys(Column::field);
        return snapshot.filesAsLogged(new FileQuery(hint, withStats || !statisticsTests.isEmpty()));
    }

    public boolean matches(AddFile file)
    {
        return matchesPartition(file.partitionValues()) && matchesFile(file) && matchesStatistics(file);
    }

    public boolean matchesPartition(Map<String, @Nullable String> values)
    {
        for (PartitionTest test : partitionTests) {
            if (!test.matches(PartitionValues.find(values, test.physicalName()))) {
                return false;
            }
        }
        return !filter.isNone();
    }

    private boolean matchesFile(AddFile add)
    {
        if (fileTests.isEmpty()) {
            return true;
        }
        DataFile file = DataFile.of(add);
        return fileTests.entrySet().stream().allMatch(test -> test.getValue().includesNullableValue(file.valueOf(test.getKey(), root, mapping)));
    }

    private boolean matchesStatistics(AddFile file)
    {
        if (statisticsTests.isEmpty()) {
            return true;
        }
        FileStatistics statistics = parser.parse(file.stats());
        for (int column = 0; column < statisticsTests.size(); column++) {
            if (!statisticsTests.get(column).matches(statistics, column)) {
                return false;
            }
        }
        return true;
    }

    private record PartitionTest(DeltaField field, String physicalName, Domain domain, Map<String, Boolean> answers)
    {
        boolean matches(@Nullable String text)
        {
            if (text == null) {
                return domain.isNullAllowed();
            }
            if (answers.size() >= MAX_REMEMBERED_PARTITIONS) {
                answers.clear();
            }
            return answers.computeIfAbsent(text, _ -> domain.includesNullableValue(PartitionValues.parse(field, text)));
        }
    }

    private record StatisticsTest(DeltaField field, boolean nullAllowed, List<Range> ranges, Comparator<Object> order)
    {
        // Once rows are deleted, a null count tells only "none" and "all" reliably
        boolean matches(FileStatistics statistics, int column)
        {
            if (nullAllowed && statistics.nulls(column).orElse(1) != 0) {
                return true;
            }
            if (statistics.hasOnlyNulls(column)) {
                return false;
            }
            Object minimum = statistics.minimum(column) instanceof Object logged ? Bounds.below(field, logged) : null;
            Object maximum = statistics.maximum(column) instanceof Object logged ? Bounds.above(field, logged) : null;
            if (minimum != null && maximum != null && order.compare(minimum, maximum) > 0) {
                // The writer ordered or decoded the values wrongly, so neither bound holds
                return true;
            }
            int first = minimum == null ? 0 : firstRangeReaching(minimum);
            if (first == ranges.size()) {
                return false;
            }
            Range range = ranges.get(first);
            return maximum == null || range.isLowUnbounded() || isBefore(range.getLowBoundedValue(), maximum, range.isLowInclusive());
        }

        private int firstRangeReaching(Object value)
        {
            int low = 0;
            int high = ranges.size();
            while (low < high) {
                int middle = (low + high) >>> 1;
                Range range = ranges.get(middle);
                if (range.isHighUnbounded() || isBefore(value, range.getHighBoundedValue(), range.isHighInclusive())) {
                    high = middle;
                }
                else {
                    low = middle + 1;
                }
            }
            return low;
        }

        private boolean isBefore(Object left, Object right, boolean orEqual)
        {
            int comparison = order.compare(left, right);
            return comparison < 0 || (orEqual && comparison == 0);
        }
    }
}
