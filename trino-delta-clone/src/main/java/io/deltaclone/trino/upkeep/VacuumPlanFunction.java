package io.deltaclone.trino.upkeep;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.operation.call.CloneRights;
import io.deltaclone.operation.health.Descendants;
import io.deltaclone.operation.upkeep.Vacuum;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.read.FunctionScan;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.TableFunctionAnalysis;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code TABLE(system.vacuum_plan(target, retention))}: what {@code vacuum} would do with each file that is not live.
 */
final class VacuumPlanFunction
        extends FunctionScan<PlannedVacuum>
{
    private static final List<ColumnMetadata> COLUMNS = List.of(
            new ColumnMetadata("path", VARCHAR),
            new ColumnMetadata("size", BIGINT),
            new ColumnMetadata("action", VARCHAR),
            new ColumnMetadata("needed_by", VARCHAR));

    private final ConnectorContext context;
    private final CloneCatalog catalog;
    private final Descendants descendants;
    private final Vacuum vacuum;

    @Inject
    VacuumPlanFunction(ConnectorContext context, CloneCatalog catalog, Descendants descendants, Vacuum vacuum)
    {
        super("vacuum_plan", PlannedVacuum.class, required("target"), required("retention"));
        this.context = context;
        this.catalog = catalog;
        this.descendants = descendants;
        this.vacuum = vacuum;
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl accessControl)
    {
        String text = text(arguments, "target");
        TableName name = Arguments.table("target", text, catalog.name());
        if (!name.catalog().equals(catalog.name())) {
            throw Arguments.invalid("target", text, "'sales.orders', a table of the catalog that you call");
        }
        Duration retention = Arguments.duration("retention", text(arguments, "retention"));
        CloneRights rights = new CloneRights(accessControl);
        rights.checkCanSelect(name.inCatalog());
        OpenDeltaTable table = catalog.open(session, name.inCatalog());
        // Paths show the values of partition columns
        WholeTableAccess.check(accessControl, name.inCatalog(), table.snapshot().definition(), "list the files of");
        return analysis(
                COLUMNS,
                new PlannedVacuum(name.inCatalog(), table.tableId(), retention.toMillis(), cloneNames(session, rights, table)));
    }

    // A clone is named if "t$clones" would show it to this user.
    private Map<String, String> cloneNames(ConnectorSession session, CloneRights rights, OpenDeltaTable table)
    {
        Map<String, String> names = new HashMap<>();
        for (Descendants.Descendant clone : descendants.borrowersOf(session, table.root())) {
            clone.visibleNames(catalog, rights)
                    .map(TableName::toString)
                    .findFirst()
                    .or(() -> Optional.of(clone.record().location().toString()).filter(_ -> clone.names().isEmpty()))
                    .ifPresent(name -> names.put(clone.record().location().canonical(), name));
        }
        return names;
    }

    @Override
    protected ConnectorSplitSource splits(ConnectorSession session, PlannedVacuum planned)
    {
        return new FixedSplitSource(new PlannedVacuum.Split(context.getCurrentNode().getHostAndPort()));
    }

    @Override
    protected ConnectorPageSource pages(ConnectorSession session, PlannedVacuum planned, ConnectorSplit split)
    {
        OpenDeltaTable table = catalog.open(session, planned.table());
        if (!table.tableId().equals(planned.tableId())) {
            throw new TrinoException(TRANSACTION_CONFLICT, "%s has become another table while this query ran. Run it again"
                    .formatted(catalog.qualify(planned.table())));
        }
        Duration retention = Duration.ofMillis(planned.retentionMillis());
        return RowStreamTable.pages(session, COLUMNS, vacuum.plan(session.getIdentity(), table.snapshot(), retention, planned.cloneNames())
                .map(VacuumPlanFunction::row));
    }

    private static List<?> row(Vacuum.Planned planned)
    {
        return List.of(
                planned.file().path().toString(),
                planned.file().size(),
                planned.goes() ? "delete" : "keep",
                Optional.of(String.join(", ", planned.neededBy())).filter(text -> !text.isEmpty()));
    }
}
