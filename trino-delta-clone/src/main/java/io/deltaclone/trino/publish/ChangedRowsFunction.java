package io.deltaclone.trino.publish;

import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.scan.diff.ChangedRows;
import io.deltaclone.scan.diff.Comparison;
import io.deltaclone.scan.diff.DiffScans;
import io.deltaclone.scan.diff.DiffSplit;
import io.deltaclone.scan.skipping.Column;
import io.deltaclone.table.TableName;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.QueryTables;
import io.deltaclone.trino.common.TransactionTables;
import io.deltaclone.trino.read.FunctionScan;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.deltaclone.trino.common.Arguments.value;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * {@code TABLE(system.changed_rows(base, other, base_version, other_version))}. A clone needs no base: it has its own.
 */
final class ChangedRowsFunction
        extends AbstractConnectorTableFunction
        implements FunctionScan
{
    private static final String BASE = "BASE";
    private static final String OTHER = "OTHER";
    private static final String VERSION = "_VERSION";

    private final CloneCatalog catalog;
    private final TransactionTables tables;
    private final DiffScans scans;
    private final CloneBases bases;

    @Inject
    @SuppressWarnings("NullAway") // an argument is made optional by a default of null
    ChangedRowsFunction(CloneCatalog catalog, TransactionTables tables, DiffScans scans, CloneBases bases)
    {
        super("system",
                "changed_rows",
                List.of(
                        ScalarArgumentSpecification.builder().name(BASE).type(VARCHAR).defaultValue(null).build(),
                        ScalarArgumentSpecification.builder().name(OTHER).type(VARCHAR).build(),
                        ScalarArgumentSpecification.builder().name(BASE + VERSION).type(BIGINT).defaultValue(null).build(),
                        ScalarArgumentSpecification.builder().name(OTHER + VERSION).type(BIGINT).defaultValue(null).build()),
                ReturnTypeSpecification.GenericTable.GENERIC_TABLE);
        this.catalog = catalog;
        this.tables = tables;
        this.scans = scans;
        this.bases = bases;
    }

    @Override
    public TableFunctionAnalysis analyze(ConnectorSession session, ConnectorTransactionHandle transaction, Map<String, Argument> arguments, ConnectorAccessControl accessControl)
    {
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(getClass().getClassLoader())) {
            Comparison comparison = compare(session, accessControl, tables.of(transaction), arguments);
            List<ColumnMetadata> columns = columns(comparison.other().definition());
            return TableFunctionAnalysis.builder()
                    .returnedType(Descriptor.descriptor(Lists.transform(columns, ColumnMetadata::getName), Lists.transform(columns, ColumnMetadata::getType)))
                    .handle(comparison)
                    .build();
        }
    }

    private Comparison compare(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            QueryTables pinned,
            Map<String, Argument> arguments)
    {
        SchemaTableName other = table(arguments, OTHER);
        Supplier<Snapshot> openOther = () -> open(session, accessControl, pinned, other, value(arguments, OTHER + VERSION));
        if (value(arguments, BASE).isEmpty() && value(arguments, BASE + VERSION).isEmpty()) {
            return bases.compare(session, other, openOther.get());
        }
        SchemaTableName name = table(arguments, BASE);
        Snapshot base = open(session, accessControl, pinned, name, value(arguments, BASE + VERSION));
        return Comparison.of(name, base, base.definition(), other, openOther.get());
    }

    static List<ColumnMetadata> columns(TableDefinition table)
    {
        return Stream.concat(table.schema().fields().stream().map(field -> Column.of(field).metadata()), Stream.of(new ColumnMetadata(ChangedRows.CHANGE_TYPE, VARCHAR))).toList();
    }

    private SchemaTableName table(Map<String, Argument> arguments, String argument)
    {
        String label = argument.toLowerCase(ENGLISH);
        TableName name = Arguments.table(label, Arguments.text(arguments, argument).orElse(null), catalog.name());
        if (!name.catalog().equals(catalog.name())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument %s can't be %s: a function can check your rights only in its own catalog. Name a table in %s, like 'sales.orders'"
                    .formatted(label, name, catalog.name()));
        }
        return name.inCatalog();
    }

    // Masks are given by column name, so both today's names and those of the version count.
    private Snapshot open(ConnectorSession session, ConnectorAccessControl accessControl, QueryTables pinned, SchemaTableName name, Optional<Object> version)
    {
        new CloneRights(accessControl).checkCanSelect(name);
        Snapshot latest = pinned.get(session, name).snapshot();
        WholeTableAccess.check(accessControl, name, latest.definition(), "compare");
        if (version.isEmpty()) {
            return latest;
        }
        Snapshot snapshot = latest.log().atVersion((Long) version.get());
        WholeTableAccess.check(accessControl, name, snapshot.definition(), "compare");
        return snapshot;
    }

    @Override
    public boolean handles(ConnectorTableFunctionHandle function)
    {
        return function instanceof Comparison;
    }

    @Override
    public ConnectorSplitSource splits(ConnectorSession session, ConnectorTableFunctionHandle function)
    {
        return scans.splits(session, (Comparison) function);
    }

    @Override
    public ConnectorPageSource pages(ConnectorSession session, ConnectorTableFunctionHandle function, ConnectorSplit split)
    {
        return scans.pages(session, (Comparison) function, (DiffSplit) split);
    }
}
