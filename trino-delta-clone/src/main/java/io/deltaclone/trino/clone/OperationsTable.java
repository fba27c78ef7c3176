package io.deltaclone.trino.clone;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import com.google.inject.Provider;
import io.deltaclone.catalog.CloneConfig;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operations;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.upkeep.Maintenance;
import io.deltaclone.table.TableName;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.predicate.TupleDomain;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DateTimeEncoding.unpackMillisUtc;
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
            new ColumnMetadata("error", VARCHAR),
            new ColumnMetadata("files_deleted", BIGINT),
            new ColumnMetadata("bytes_deleted", BIGINT),
            new ColumnMetadata("files_kept", BIGINT),
            new ColumnMetadata("bytes_kept", BIGINT),
            new ColumnMetadata("node_id", VARCHAR)));
    private static final String WITHHELD = "Only its own user, and those in delta.clone.administrators, see why it failed";
    private static final int STARTED_AT = Lists.transform(METADATA.getColumns(), ColumnMetadata::getName).indexOf("started_at");

    private final Operations operations;
    private final String catalog;
    private final Set<String> administrators;

    @Inject
    OperationsTable(Operations operations, CatalogName catalog, CloneConfig config)
    {
        this.operations = operations;
        this.catalog = catalog.toString();
        this.administrators = config.getAdministrators();
    }

    @Override
    public SystemTable get()
    {
        return new RowStreamTable(METADATA, this::rows);
    }

    private Stream<List<?>> rows(ConnectorSession session, TupleDomain<Integer> filter, ConnectorAccessControl accessControl)
    {
        CloneRights rights = new CloneRights(accessControl);
        Map<String, Boolean> answers = new HashMap<>();
        Predicate<String> visible = table -> answers.computeIfAbsent(table, _ -> isVisible(table, rights));
        return operations.all(session, earliestStart(filter)).mapMulti((status, rows) -> {
            // The error of a statement on a schema may name any table
            if (status.user().equals(session.getUser())
                    || (!status.isOfSchema() && visible.test(status.source()) && visible.test(status.target()))) {
                rows.accept(row(status, status.message()));
            }
            // Whether the whole catalog is being kept up concerns all its users
            else if (status.type().equals(Maintenance.OPERATION) && status.target().equals(catalog)) {
                rows.accept(row(status, status.message().map(text -> administrators.contains(session.getUser()) ? text : WITHHELD)));
            }
        });
    }

    private static Instant earliestStart(TupleDomain<Integer> filter)
    {
        return Optional.of(filter.getDomain(STARTED_AT, TIMESTAMP_TZ_MILLIS).getValues())
                .filter(values -> !values.isNone())
                .flatMap(values -> values.getRanges().getSpan().getLowValue())
                .map(packed -> Instant.ofEpochMilli(unpackMillisUtc((long) packed)))
                .orElse(Instant.EPOCH);
    }

    // A location, or a table in another catalog, is something that no access rule here can speak for.
    private boolean isVisible(String text, CloneRights rights)
    {
        TableName name;
        try {
            name = Arguments.table("table", text, catalog);
        }
        catch (TrinoException _) {
            return false;
        }
        return name.catalog().equals(catalog) && !rights.visible(List.of(name.inCatalog())).isEmpty();
    }

    private static List<?> row(Operation.Status status, Optional<String> error)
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
                error,
                status.deleted().files(),
                status.deleted().bytes(),
                status.kept().files(),
                status.kept().bytes(),
                status.node());
    }
}
