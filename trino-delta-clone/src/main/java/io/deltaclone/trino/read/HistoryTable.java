package io.deltaclone.trino.read;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.table.action.CommitInfo;
import io.deltaclone.table.action.CommitSummary;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.MapType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code "t$history"}: a row for each commit that the log still holds, newest first.
 */
final class HistoryTable
        implements MetadataTable
{
    private static final Type TEXT_MAP = new MapType(VARCHAR, VARCHAR, new TypeOperators());
    private static final List<ColumnMetadata> COLUMNS = List.of(
            new ColumnMetadata("version", BIGINT),
            new ColumnMetadata("timestamp", TIMESTAMP_TZ_MILLIS),
            new ColumnMetadata("user_id", VARCHAR),
            new ColumnMetadata("user_name", VARCHAR),
            new ColumnMetadata("operation", VARCHAR),
            new ColumnMetadata("operation_parameters", TEXT_MAP),
            new ColumnMetadata("cluster_id", VARCHAR),
            new ColumnMetadata("read_version", BIGINT),
            new ColumnMetadata("isolation_level", VARCHAR),
            new ColumnMetadata("is_blind_append", BOOLEAN),
            new ColumnMetadata("operation_metrics", TEXT_MAP));

    @Override
    public String suffix()
    {
        return "history";
    }

    @Override
    public SystemTable open(ConnectorSession session, OpenDeltaTable table)
    {
        return new RowStreamTable(new ConnectorTableMetadata(nameFor(table), COLUMNS), (_, filter, _) -> commits(table.snapshot(), filter)
                .map(HistoryTable::row));
    }

    /**
     * @param filter has the version as its first column
     */
    static Stream<CommitSummary> commits(Snapshot snapshot, TupleDomain<Integer> filter)
    {
        ValueSet versions = filter.getDomain(0, BIGINT).getValues();
        if (versions.isNone()) {
            return Stream.empty();
        }
        Range span = versions.getRanges().getSpan();
        long first = (long) span.getLowValue().orElse(0L);
        long last = (long) span.getHighValue().orElse(Long.MAX_VALUE);
        return snapshot.log().history(first, Math.min(last, snapshot.version()));
    }

    private static List<?> row(CommitSummary commit)
    {
        Optional<CommitInfo> info = commit.info();
        return List.of(
                commit.version(),
                commit.timestamp(),
                info.flatMap(value -> value.text("userId")),
                info.flatMap(value -> value.text("userName")),
                info.flatMap(value -> value.text("operation")),
                info.map(value -> value.map("operationParameters")),
                info.flatMap(value -> value.text("clusterId")),
                info.map(value -> value.number("readVersion")),
                info.flatMap(value -> value.text("isolationLevel")),
                info.flatMap(CommitInfo::isBlindAppend),
                info.map(value -> value.map("operationMetrics")));
    }
}
