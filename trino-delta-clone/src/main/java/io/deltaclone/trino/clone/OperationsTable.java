package io.deltaclone.trino.clone;

import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.table.TableName;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;

import java.util.List;
import java.util.stream.Stream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * {@code system.clone_operations}: the user's own operations, and others' on tables that the user may see.
 */
final class OperationsTable
        implements Provider<SystemTable>
{
    private static final ConnectorTableMetadata METADATA = new ConnectorTableMetadata(new SchemaTableName("system", "clone_operations"), List.of(
            new ColumnMetadata("query_id", VARCHAR),
            new ColumnMetadata("user", VARCHAR),
            new ColumnMetadata("operation", VARCHAR),
            new ColumnMetadata("source", VARCHAR),
            new ColumnMetadata("source_version", BIGINT),
            new ColumnMetadata("target", VARCHAR),
            new ColumnMetadata("target_version", BIGINT),
            new ColumnMetadata("phase", VARCHAR),
            new ColumnMetadata("files_done", BIGINT),
            new ColumnMetadata("files_total", BIGINT),
            new ColumnMetadata("bytes_done", BIGINT),
            new ColumnMetadata("bytes_total", BIGINT),
            new ColumnMetadata("files_copied", BIGINT),
            new ColumnMetadata("bytes_copied", BIGINT),
            new ColumnMetadata("started_at", TIMESTAMP_TZ_MILLIS),
            new ColumnMetadata("ended_at", TIMESTAMP_TZ_MILLIS),
            new ColumnMetadata("error", VARCHAR)));

    private final Operations operations;
    private final String catalog;

    @Inject
    OperationsTable(Operations operations, CatalogName catalog)
    {
        this.operations = operations;
        this.catalog = catalog.toString();
    }

    @Override
    public SystemTable get()
    {
        return new RowStreamTable(METADATA, (session, _, accessControl) -> operations.all().stream()
                .filter(status -> status.user().equals(session.getUser()) || isVisible(status, new CloneRights(accessControl)))
                .map(OperationsTable::row));
    }

    // A location, or a table in another catalog, is something that no access rule here can speak for. A schema's error may name any table.
    private boolean isVisible(Operation.Status status, CloneRights rights)
    {
        return Stream.of(status.source(), status.target()).allMatch(text -> {
            if (status.isOfSchema() || Arguments.isLocation(text)) {
                return false;
            }
            TableName name = Arguments.table("table", text, catalog);
            return name.catalog().equals(catalog) && !rights.visible(List.of(name.inCatalog())).isEmpty();
        });
    }

    private static List<?> row(Operation.Status status)
    {
        return List.of(
                status.queryId(),
                status.user(),
                status.type(),
                status.source(),
                status.sourceVersion(),
                status.target(),
                status.targetVersion(),
                status.phase().name().toLowerCase(ENGLISH),
                status.done().files(),
                status.total().map(FileTotals::files),
                status.done().bytes(),
                status.total().map(FileTotals::bytes),
                status.copied().files(),
                status.copied().bytes(),
                status.startedAt(),
                status.endedAt(),
                status.message());
    }
}
