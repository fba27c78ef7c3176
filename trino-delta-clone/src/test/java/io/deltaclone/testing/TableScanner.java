package io.deltaclone.testing;

import io.opentelemetry.api.trace.Span;
import io.trino.Session;
import io.trino.metadata.Metadata;
import io.trino.metadata.QualifiedObjectName;
import io.trino.metadata.Split;
import io.trino.metadata.TableHandle;
import io.trino.metadata.TableVersion;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.PointerType;
import io.trino.spi.type.Type;
import io.trino.split.PageSourceProvider;
import io.trino.split.SplitSource;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

import static com.google.common.util.concurrent.Futures.getUnchecked;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static io.trino.testing.MaterializedResult.materializeSourceDataStream;
import static io.trino.testing.TransactionBuilder.transaction;

/**
 * Reads a table as the scan of a SELECT * does, but on this thread. Planning and scheduling would cost more than all the rest of a step.
 */
public record TableScanner(QueryRunner trino, Session session)
{
    public MaterializedResult scan(String table)
    {
        return scan(table, Optional.empty());
    }

    public MaterializedResult scan(String table, long version)
    {
        return scan(table, Optional.of(new TableVersion(PointerType.TARGET_ID, BIGINT, version)));
    }

    /**
     * Empty if there is no such table.
     */
    public Optional<MaterializedResult> scanColumns(String table, Predicate<ColumnMetadata> wanted)
    {
        return scan(table, Optional.empty(), wanted);
    }

    /**
     * As Lake.location, without the cost of SHOW CREATE TABLE.
     */
    public String location(String table)
    {
        Metadata metadata = trino.getPlannerContext().getMetadata();
        return transaction(trino.getTransactionManager(), metadata, trino.getAccessControl()).readOnly().execute(session, query -> {
            TableHandle handle = find(query, table, Optional.empty()).orElseThrow();
            return (String) metadata.getTableMetadata(query, handle).metadata().getProperties().get("location");
        });
    }

    // A name like t@b stands for a branch.
    private Optional<TableHandle> find(Session query, String table, Optional<TableVersion> version)
    {
        Metadata metadata = trino.getPlannerContext().getMetadata();
        int at = table.indexOf('@');
        if (at < 0) {
            return metadata.getTableHandle(query, qualify(table), Optional.empty(), version);
        }
        QualifiedObjectName name = qualify(table.substring(0, at));
        return Optional.of(table.substring(at + 1))
                .filter(branch -> metadata.branchExists(query, name, branch))
                .map(branch -> new TableVersion(PointerType.TARGET_ID, VARCHAR, utf8Slice(branch)))
                .flatMap(branch -> metadata.getTableHandle(query, name, Optional.empty(), Optional.of(branch)));
    }

    private QualifiedObjectName qualify(String table)
    {
        return new QualifiedObjectName(session.getCatalog().orElseThrow(), session.getSchema().orElseThrow(), table);
    }

    private MaterializedResult scan(String table, Optional<TableVersion> version)
    {
        return scan(table, version, column -> !column.isHidden()).orElseThrow(() -> new AssertionError(table + " is gone"));
    }

    private Optional<MaterializedResult> scan(String table, Optional<TableVersion> version, Predicate<ColumnMetadata> wanted)
    {
        Metadata metadata = trino.getPlannerContext().getMetadata();
        return transaction(trino.getTransactionManager(), metadata, trino.getAccessControl()).readOnly().execute(session, query -> {
            Optional<TableHandle> found = find(query, table, version);
            if (found.isEmpty()) {
                return Optional.empty();
            }
            TableHandle handle = found.get();
            List<ColumnMetadata> columns = metadata.getTableMetadata(query, handle).columns().stream().filter(wanted).toList();
            List<String> names = columns.stream().map(ColumnMetadata::getName).toList();
            List<Type> types = columns.stream().map(ColumnMetadata::getType).toList();
            List<ColumnHandle> handles = names.stream().map(metadata.getColumnHandles(query, handle)::get).toList();
            MaterializedResult.Builder result = MaterializedResult.resultBuilder(query, types).columnNames(names);
            PageSourceProvider pages = trino.getPageSourceManager().createPageSourceProvider(handle.catalogHandle());
            Optional<ConnectorTableCredentials> credentials =
                    metadata.getTableCredentials(query, handle.catalogHandle(), handle.connectorHandle());
            for (Split split : splits(query, handle)) {
                try (ConnectorPageSource source =
                        pages.createPageSource(query, split, handle, credentials, handles, DynamicFilter.EMPTY, MemoryContext.NO_LIMIT)) {
                    result.rows(materializeSourceDataStream(query.toConnectorSession(), source, types).getMaterializedRows());
                }
                catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            return Optional.of(result.build());
        });
    }

    private List<Split> splits(Session query, TableHandle table)
    {
        List<Split> splits = new ArrayList<>();
        try (SplitSource source = trino.getSplitManager().getSplits(query, Span.getInvalid(), table, DynamicFilter.EMPTY, Constraint.alwaysTrue())) {
            while (!source.isFinished()) {
                splits.addAll(getUnchecked(source.getNextBatch(1000)).getSplits());
            }
        }
        return splits;
    }
}
