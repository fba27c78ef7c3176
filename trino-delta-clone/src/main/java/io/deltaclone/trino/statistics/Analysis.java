package io.deltaclone.trino.statistics;

import com.google.common.collect.Comparators;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.statistics.ExtendedStatistics;
import io.deltaclone.format.delta.statistics.StatisticsFile;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.scan.skipping.LoggedTimes;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.file.FileQuery;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAnalyzeMetadata;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.statistics.ComputedStatistics;

import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.INVALID_ANALYZE_PROPERTY;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;

/**
 * One ANALYZE: which files it reads, and what it adds their statistics to.
 *
 * @param kept the statistics of the files that it leaves out
 * @param after it reads only the files that were modified after this
 * @param newestFile the latest modification time of all
 */
record Analysis(Snapshot table, Aggregations aggregations, Optional<ExtendedStatistics> kept, Optional<Instant> after, Instant newestFile)
{
    static Analysis plan(Snapshot table, AnalyzeOptions options)
    {
        Optional<ExtendedStatistics> earlier = options.fullRefresh() ? Optional.empty() : new StatisticsFile(table.log()).read();
        earlier.flatMap(ExtendedStatistics::chosenColumns).ifPresent(chosen -> checkWithin(chosen, options));
        Aggregations aggregations = Aggregations.of(table.definition().schema().fields(), options.columns());

        long counted = earlier.map(statistics -> statistics.countedUpTo().toEpochMilli()).orElse(Long.MIN_VALUE);
        long newest = 0;
        long rowsInCountedFiles = 0;
        boolean rowsKnown = true;
        try (Stream<AddFile> files = table.filesAsLogged(earlier.isPresent() ? FileQuery.ALL : FileQuery.WITHOUT_STATS)) {
            for (Iterator<AddFile> iterator = files.iterator(); iterator.hasNext(); ) {
                AddFile file = iterator.next();
                newest = Math.max(newest, file.modificationTime());
                if (file.modificationTime() <= counted) {
                    OptionalLong rows = file.physicalRows();
                    rowsKnown &= rows.isPresent();
                    rowsInCountedFiles += rows.orElse(0) - file.deletedRows();
                }
            }
        }

        // If the older files no longer hold the rows that were counted, rows have been deleted, moved or missed, and all are counted anew
        long rows = rowsInCountedFiles;
        List<String> wanted = aggregations.columns().stream().map(column -> column.physicalName(table.definition().mapping())).toList();
        boolean holds = rowsKnown && earlier
                .filter(statistics -> statistics.rows().orElse(rows) == rows && statistics.columns().keySet().containsAll(wanted))
                .isPresent();
        Optional<ExtendedStatistics> kept = holds
                ? earlier.map(statistics -> statistics.withRows(rows))
                : earlier.filter(_ -> options.filesModifiedAfter().isPresent());
        Optional<Instant> after = Stream.concat(kept.map(ExtendedStatistics::countedUpTo).stream(), options.filesModifiedAfter().stream())
                .max(Comparator.naturalOrder());
        return new Analysis(table, aggregations, kept, after, Comparators.min(Instant.ofEpochMilli(newest), Instant.now()));
    }

    private static void checkWithin(Set<String> chosen, AnalyzeOptions options)
    {
        Predicate<String> isChosen = name -> chosen.stream().anyMatch(name::equalsIgnoreCase);
        if (options.columns().filter(names -> names.stream().allMatch(isChosen)).isEmpty()) {
            throw new TrinoException(INVALID_ANALYZE_PROPERTY, ("An earlier ANALYZE limited the statistics to the columns %s. Name some "
                    + "of these in columns, or start anew with mode = 'full_refresh'").formatted(String.join(", ", chosen)));
        }
    }

    ConnectorAnalyzeMetadata request(TableHandle whole)
    {
        TupleDomain<Column> files = after
                .map(time -> LoggedTimes.toNative(time.toEpochMilli(), UTC_KEY))
                .map(time -> Domain.create(ValueSet.ofRanges(Range.greaterThan(TIMESTAMP_TZ_MILLIS, time)), true))
                .map(times -> TupleDomain.withColumnDomains(Map.of(Column.FILE_MODIFIED_TIME, times)))
                .orElse(TupleDomain.all());
        // ANALYZE takes no WHERE, so it passes for a query that has the partition filter which a catalog may require
        Set<Column> constrained = whole.definition().partitionFields().stream().map(Column::of).collect(toImmutableSet());
        return new ConnectorAnalyzeMetadata(
                whole.withSelection(whole.selection().withFilter(files, TupleDomain.all(), constrained, false)),
                aggregations.request());
    }

    void finish(Collection<ComputedStatistics> computed)
    {
        ExtendedStatistics found = aggregations.result(computed, table.definition(), newestFile);
        ExtendedStatistics all = kept.map(earlier -> earlier.plus(found)).orElse(found);
        if (!new StatisticsFile(table.log()).write(all, table.tableId(), table.version(), Optional.empty())) {
            throw new TrinoException(TRANSACTION_CONFLICT, "The table at %s was replaced or dropped meanwhile. Run ANALYZE again"
                    .formatted(table.root()));
        }
    }
}
