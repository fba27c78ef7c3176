package io.deltaclone.trino.statistics;

import io.deltaclone.format.delta.DeltaLogs;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.statistics.ColumnSketch;
import io.deltaclone.format.delta.statistics.ExtendedStatistics;
import io.deltaclone.format.delta.statistics.StatisticsFile;
import io.deltaclone.scan.TableHandle;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.trino.common.QueryTables;
import io.deltaclone.write.rule.ColumnRules;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAnalyzeMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import io.trino.spi.statistics.TableStatisticsMetadata;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

/**
 * The extended statistics that one transaction reads and collects. Only ANALYZE fails if they can't be stored.
 */
public final class QueryStatistics
{
    private final DeltaLogs logs;
    private final QueryTables tables;
    private final Map<Use, Optional<ExtendedStatistics>> read = new ConcurrentHashMap<>();
    // A statement that writes is the only one of its transaction
    private volatile Optional<Analysis> analysis = Optional.empty();
    private volatile Optional<Collecting> collecting = Optional.empty();

    private record Use(String queryId, StoragePath table) {}

    /**
     * @param combination makes the statistics to store from those of the written rows; empty if there are to be none
     */
    private record Collecting(
            Aggregations aggregations,
            BiFunction<StatisticsFile, ExtendedStatistics, Optional<ExtendedStatistics>> combination) {}

    public QueryStatistics(DeltaLogs logs, QueryTables tables)
    {
        this.logs = logs;
        this.tables = tables;
    }

    public void queryEnded(ConnectorSession session)
    {
        read.keySet().removeIf(use -> use.queryId().equals(session.getQueryId()));
    }

    /**
     * Adds distinct values and sizes to what the log says of a scan.
     */
    public TableStatistics extend(ConnectorSession session, TableHandle table, TableStatistics logged)
    {
        if (logged.getRowCount().isUnknown() || logged.getColumnStatistics().isEmpty() || !StatisticsSession.isEnabled(session)) {
            return logged;
        }
        double rows = logged.getRowCount().getValue();
        return read.computeIfAbsent(new Use(session.getQueryId(), table.root()), _ -> file(session, table.root()).read())
                .filter(_ -> rows > 0)
                .map(extended -> new TableStatistics(logged.getRowCount(), logged.getColumnStatistics().entrySet().stream()
                        .collect(toImmutableMap(Map.Entry::getKey, known ->
                                extend(table.definition(), (Column) known.getKey(), known.getValue(), extended, rows)))))
                .orElse(logged);
    }

    private static ColumnStatistics extend(TableDefinition table, Column column, ColumnStatistics log, ExtendedStatistics all, double rows)
    {
        ColumnSketch sketch = all.columns().get(column.field().physicalName(table.mapping()));
        // The log counts a partition column's values exactly. A column that had only nulls may have been filled by an UPDATE
        if (sketch == null || sketch.distinctValues() == 0 || column.depth() > 0 || column.partitions(table)) {
            return log;
        }
        OptionalDouble bytes = all.bytes(sketch, rows);
        return new ColumnStatistics(
                log.getNullsFraction(),
                Estimate.of((double) sketch.distinctValues()),
                bytes.isPresent() ? Estimate.of(bytes.getAsDouble()) : Estimate.unknown(),
                log.getRange());
    }

    public ConnectorAnalyzeMetadata planAnalysis(ConnectorSession session, TableHandle table, Map<String, Object> properties)
    {
        if (!StatisticsSession.isEnabled(session)) {
            throw new TrinoException(NOT_SUPPORTED, "Extended statistics are switched off. Set %s or the session property %s"
                    .formatted(StatisticsConfig.ENABLED, StatisticsSession.ENABLED));
        }
        Analysis planned = Analysis.plan(table.snapshot(logs, session), AnalyzeOptions.of(properties, table.definition()));
        analysis = Optional.of(planned);
        return planned.request(table);
    }

    public void finishAnalysis(Collection<ComputedStatistics> computed)
    {
        analysis.orElseThrow().finish(computed);
    }

    public TableStatisticsMetadata planCreation(ConnectorSession session, List<DeltaField> columns)
    {
        collecting = Optional.of(new Collecting(Aggregations.of(columns, Optional.empty()), (_, added) -> Optional.of(added)));
        return request(session);
    }

    /**
     * Rows are counted only into statistics of the table's other rows: by themselves they would mislead.
     */
    public TableStatisticsMetadata planInsert(ConnectorSession session, SchemaTableName name)
    {
        Snapshot table = tables.get(session, name).snapshot();
        TableDefinition definition = table.definition();
        collecting = Optional.empty();
        // The engine never sees the values that the writer fills in
        boolean fillsIn = definition.schema().fields().stream()
                .anyMatch(column -> ColumnRules.isComputed(definition, column) || ColumnRules.hasNonLiteralDefault(definition, column));
        if (!fillsIn && StatisticsSession.collectsOnWrite(session)) {
            StatisticsFile file = new StatisticsFile(table.log());
            file.tolerate(() -> {
                Optional<ExtendedStatistics> earlier = file.read();
                if (earlier.isPresent() || isEmpty(table)) {
                    Optional<Set<String>> chosen = earlier.flatMap(ExtendedStatistics::chosenColumns);
                    // Another INSERT may have added to them by then
                    collecting = Optional.of(new Collecting(Aggregations.of(definition.schema().fields(), chosen), (stored, added) -> stored
                            .read()
                            .map(now -> now.plus(added))
                            .or(() -> Optional.of(added).filter(_ -> earlier.isEmpty()))));
                }
            });
        }
        return request(session);
    }

    private TableStatisticsMetadata request(ConnectorSession session)
    {
        return collecting.filter(_ -> StatisticsSession.collectsOnWrite(session))
                .map(planned -> planned.aggregations().request())
                .orElse(TableStatisticsMetadata.empty());
    }

    private static boolean isEmpty(Snapshot table)
    {
        try (Stream<AddFile> files = table.files(FileQuery.WITHOUT_STATS)) {
            return !files.iterator().hasNext();
        }
    }

    /**
     * Called after the commit of CREATE TABLE AS or INSERT.
     *
     * @param version the one that the statement began on; -1 for a new table
     */
    public void written(
            ConnectorSession session,
            StoragePath root,
            TableDefinition table,
            long version,
            Collection<ComputedStatistics> computed)
    {
        if (computed.isEmpty()) {
            return;
        }
        StatisticsFile file = file(session, root);
        file.tolerate(() -> {
            Collecting planned = collecting.orElseThrow();
            ExtendedStatistics added = planned.aggregations().result(computed, table, Instant.now());
            if (added.rows().orElse(0) > 0) {
                planned.combination().apply(file, added)
                        .ifPresent(all -> file.write(all, table.metadata().id(), version, Optional.of(session.getQueryId())));
            }
        });
    }

    /**
     * Called once a statement has removed all of a table's rows.
     */
    public void emptied(ConnectorSession session, TableHandle table)
    {
        file(session, table.root()).forget();
    }

    private StatisticsFile file(ConnectorSession session, StoragePath root)
    {
        return new StatisticsFile(logs.open(session.getIdentity(), root));
    }
}
