package io.deltaclone.trino.publish;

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
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.QueryTables;
import io.deltaclone.trino.common.TransactionTables;
import io.deltaclone.trino.read.FunctionScan;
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

import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code TABLE(system.changed_rows(base, other, base_version, other_version))}. A clone needs no base: it has its own.
 */
final class ChangedRowsFunction
        extends FunctionScan<Comparison>
{
    private final CloneCatalog catalog;
    private final TransactionTables tables;
    private final DiffScans scans;
    private final CloneBases bases;

    @Inject
    ChangedRowsFunction(CloneCatalog catalog, TransactionTables tables, DiffScans scans, CloneBases bases)
    {
        super("changed_rows",
                Comparison.class,
                optional("base", VARCHAR),
                required("other"),
                optional("base_version", BIGINT),
                optional("other_version", BIGINT));
        this.catalog = catalog;
        this.tables = tables;
        this.scans = scans;
        this.bases = bases;
    }

    @Override
    public TableFunctionAnalysis analyze(ConnectorSession session, ConnectorTransactionHandle transaction, Map<String, Argument> arguments, ConnectorAccessControl accessControl)
    {
        Comparison comparison = compare(session, accessControl, tables.of(transaction), arguments);
        Stream<ColumnMetadata> own = comparison.other().definition().schema().fields().stream().map(field -> Column.of(field).metadata());
        return analysis(Stream.concat(own, Stream.of(new ColumnMetadata(ChangedRows.CHANGE_TYPE, VARCHAR))).toList(), comparison);
    }

    private Comparison compare(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            QueryTables pinned,
            Map<String, Argument> arguments)
    {
        SchemaTableName other = table(arguments, "other");
        Optional<Long> baseVersion = value(arguments, "base_version", Long.class);
        Supplier<Snapshot> openOther = () -> open(session, accessControl, pinned, other, value(arguments, "other_version", Long.class));
        if (text(arguments, "base") == null && baseVersion.isEmpty()) {
            return bases.compare(session, other, openOther.get());
        }
        SchemaTableName name = table(arguments, "base");
        Snapshot base = open(session, accessControl, pinned, name, baseVersion);
        return Comparison.of(name, base, base.definition(), other, openOther.get());
    }

    private SchemaTableName table(Map<String, Argument> arguments, String argument)
    {
        TableName name = Arguments.table(argument, text(arguments, argument), catalog.name());
        if (!name.catalog().equals(catalog.name())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Argument %s can't be %s: a function can check your rights only in its own catalog. Name a table in %s, like 'sales.orders'"
                    .formatted(argument, name, catalog.name()));
        }
        return name.inCatalog();
    }

    // Masks are given by column name, so both today's names and those of the version count.
    private Snapshot open(ConnectorSession session, ConnectorAccessControl accessControl, QueryTables pinned, SchemaTableName name, Optional<Long> version)
    {
        new CloneRights(accessControl).checkCanSelect(name);
        Snapshot latest = pinned.get(session, name).snapshot();
        WholeTableAccess.check(accessControl, name, latest.definition(), "compare");
        if (version.isEmpty()) {
            return latest;
        }
        Snapshot snapshot = latest.log().atVersion(version.get());
        WholeTableAccess.check(accessControl, name, snapshot.definition(), "compare");
        return snapshot;
    }

    @Override
    protected ConnectorSplitSource splits(ConnectorSession session, Comparison comparison)
    {
        return scans.splits(session, comparison);
    }

    @Override
    protected ConnectorPageSource pages(ConnectorSession session, Comparison comparison, ConnectorSplit split)
    {
        return scans.pages(session, comparison, (DiffSplit) split);
    }
}
