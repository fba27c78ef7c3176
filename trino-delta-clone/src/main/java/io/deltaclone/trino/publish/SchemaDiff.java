package io.deltaclone.trino.publish;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.airlift.slice.SizeOf;
import io.deltaclone.operation.merge.row.NetRows;
import io.deltaclone.operation.schema.publish.PlannedChange;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * The rows of {@code diff_schema}, which the coordinator has worked out. The function's one split only hands them out.
 */
public record SchemaDiff(String planId, List<Row> rows)
        implements ConnectorTableFunctionHandle
{
    static final List<ColumnMetadata> COLUMNS = List.of(
            new ColumnMetadata("table_name", VARCHAR),
            new ColumnMetadata("table_type", VARCHAR),
            new ColumnMetadata("action", VARCHAR),
            new ColumnMetadata("rows_added", BIGINT),
            new ColumnMetadata("rows_removed", BIGINT),
            new ColumnMetadata("schema_changes", VARCHAR),
            new ColumnMetadata("reason", VARCHAR),
            new ColumnMetadata("plan_id", VARCHAR));

    public record Row(String name, String type, String action, Optional<NetRows> rows, Optional<String> changes, Optional<String> reason)
    {
        static Row of(PlannedChange change)
        {
            return new Row(
                    change.name(),
                    change.isView() ? "VIEW" : "BASE TABLE",
                    change.action().name().toLowerCase(ENGLISH),
                    change.rows().get(),
                    change.schemaChanges(),
                    change.reason());
        }
    }

    public record Split()
            implements ConnectorSplit
    {
        @JsonIgnore
        @Override
        public long getRetainedSizeInBytes()
        {
            return SizeOf.instanceSize(Split.class);
        }
    }

    Stream<List<?>> values()
    {
        return rows.stream().map(row -> List.of(
                row.name(),
                row.type(),
                row.action(),
                row.rows().map(NetRows::added),
                row.rows().map(NetRows::removed),
                row.changes(),
                row.reason(),
                planId));
    }
}
