package io.deltaclone.trino.read;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.TypeChanges;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.scan.changes.ChangeFeed;
import io.deltaclone.scan.changes.ChangeRange;
import io.deltaclone.scan.changes.ChangeSplit;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.trino.common.TransactionTables;
import io.deltaclone.trino.types.ShownPages;
import io.deltaclone.trino.types.TypeMapping;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.TableFunctionAnalysis;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CHANGE_FEED_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.spi.type.BigintType.BIGINT;

/**
 * {@code TABLE(system.table_changes(schema_name, table_name, since_version))}.
 */
final class TableChangesFunction
        extends FunctionScan<ChangeRange>
{
    private final TransactionTables tables;
    private final ChangeFeed feed;
    private final TypeMapping types;
    private final ShownPages shown;

    @Inject
    TableChangesFunction(TransactionTables tables, ChangeFeed feed, TypeMapping types, ShownPages shown)
    {
        super("table_changes", ChangeRange.class, required("schema_name"), required("table_name"), optional("since_version", BIGINT));
        this.tables = tables;
        this.feed = feed;
        this.types = types;
        this.shown = shown;
    }

    @Override
    public TableFunctionAnalysis analyze(ConnectorSession session, ConnectorTransactionHandle transaction, Map<String, Argument> arguments, ConnectorAccessControl accessControl)
    {
        SchemaTableName name = new SchemaTableName(name(arguments, "schema_name"), name(arguments, "table_name"));
        Snapshot snapshot = tables.of(transaction).find(session, name)
                .orElseThrow(() -> new TrinoException(TABLE_NOT_FOUND, "Table '%s' does not exist".formatted(name)))
                .snapshot();
        TableDefinition definition = snapshot.definition();
        WholeTableAccess.check(accessControl, name, definition, "read the changes of");
        TypeChanges.checkReadable(name, definition.schema());
        return analysis(
                columns(name, definition),
                new ChangeRange(name, snapshot.root(), definition, firstVersion(arguments, name, snapshot.version()), snapshot.version()));
    }

    private static String name(Map<String, Argument> arguments, String argument)
    {
        return Optional.ofNullable(text(arguments, argument))
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .orElseThrow(() -> new TrinoException(INVALID_FUNCTION_ARGUMENT, "%s cannot be null or empty. Write table_changes('sales', 'orders')".formatted(argument)));
    }

    private static long firstVersion(Map<String, Argument> arguments, SchemaTableName table, long latest)
    {
        Optional<Long> since = value(arguments, "since_version", Long.class);
        if (since.isPresent() && (since.get() < 0 || since.get() > latest)) {
            throw new TrinoException(INVALID_FUNCTION_ARGUMENT, "since_version can't be %s: table %s has versions 0 to %s. Leave it out to read all changes".formatted(since.get(), table, latest));
        }
        return since.orElse(-1L) + 1;
    }

    private List<ColumnMetadata> columns(SchemaTableName table, TableDefinition definition)
    {
        for (ColumnMetadata added : ChangeFeed.COLUMNS) {
            if (definition.schema().field(added.getName()).isPresent()) {
                throw new TrinoException(DELTA_CLONE_CHANGE_FEED_UNAVAILABLE, "Table %s has a column %s, a name that the change data feed needs. Rename the column".formatted(table, added.getName()));
            }
        }
        Stream<ColumnMetadata> own = definition.schema().fields().stream().map(field -> types.describe(Column.of(field)));
        return Stream.concat(own, ChangeFeed.COLUMNS.stream()).toList();
    }

    @Override
    protected ConnectorSplitSource splits(ConnectorSession session, ChangeRange range)
    {
        return feed.splits(session, range);
    }

    @Override
    protected ConnectorPageSource pages(ConnectorSession session, ChangeRange range, ConnectorSplit split)
    {
        List<Column> columns = Lists.transform(range.definition().schema().fields(), Column::of);
        return shown.of(columns, ChangeFeed.COLUMNS.size(), feed.pages(session, range, (ChangeSplit) split));
    }
}
