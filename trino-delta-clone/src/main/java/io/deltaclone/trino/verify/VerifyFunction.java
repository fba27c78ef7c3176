package io.deltaclone.trino.verify;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.verify.Batch;
import io.deltaclone.operation.verify.Inspector;
import io.deltaclone.operation.verify.Level;
import io.deltaclone.operation.verify.Problem;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.SplitFeed;
import io.deltaclone.scan.SplitSources;
import io.deltaclone.scan.WholeTableAccess;
import io.deltaclone.storage.TableFolders;
import io.deltaclone.table.TableName;
import io.deltaclone.trino.common.Arguments;
import io.deltaclone.trino.common.Calls;
import io.deltaclone.trino.execute.BackgroundWork;
import io.deltaclone.trino.read.FunctionScan;
import io.deltaclone.trino.read.RowStreamTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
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
import io.trino.spi.predicate.TupleDomain;
import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_LOG;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_ARGUMENT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

/**
 * {@code TABLE(system.verify(target, level))}: a row for each faulty file of a table or a schema.
 */
final class VerifyFunction
        extends FunctionScan<Verification>
{
    private static final List<ColumnMetadata> COLUMNS = List.of(
            new ColumnMetadata("table_name", VARCHAR),
            new ColumnMetadata("path", VARCHAR),
            new ColumnMetadata("problem", VARCHAR),
            new ColumnMetadata("repairable", BOOLEAN));

    private final Calls calls;
    private final CloneCatalog catalog;
    private final LinkedCatalogs linked;
    private final SplitSources splitSources;
    private final BackgroundWork background;
    private final FileWork fileWork;
    private final Inspector inspector;

    @Inject
    VerifyFunction(
            Calls calls,
            CloneCatalog catalog,
            LinkedCatalogs linked,
            SplitSources splitSources,
            BackgroundWork background,
            FileWork fileWork,
            Inspector inspector)
    {
        super("verify", Verification.class, required("target"), optional("level", VARCHAR));
        this.calls = calls;
        this.catalog = catalog;
        this.linked = linked;
        this.splitSources = splitSources;
        this.background = background;
        this.fileWork = fileWork;
        this.inspector = inspector;
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl accessControl)
    {
        Level level = Arguments.choice("level", text(arguments, "level"), Level.SIZE);
        List<Verification.Table> tables = calls.get(session, accessControl, call -> tables(call, text(arguments, "target")));
        linked.bringToWorkers(session);
        return analysis(COLUMNS, new Verification(tables, level));
    }

    private List<Verification.Table> tables(Call call, @Nullable String target)
    {
        ConnectorSession session = call.session();
        if (Arguments.namesSchema(session, catalog, target)) {
            String schema = Arguments.ownSchema("target", target, catalog.name());
            catalog.checkSchemaExists(session, schema);
            List<SchemaTableName> names = catalog.tables().listDeltaTables(session, schema);
            return names.stream().filter(call.rights().visible(names)::contains).map(name -> table(call, name)).toList();
        }
        TableName name = Arguments.table("target", target, catalog.name());
        if (!name.catalog().equals(catalog.name())) {
            throw new TrinoException(DELTA_CLONE_INVALID_ARGUMENT, "Only catalog %1$s can check your rights to %2$s. Use %1$s.system.verify"
                    .formatted(name.catalog(), name));
        }
        return List.of(table(call, name.inCatalog()));
    }

    // Paths hold partition values, so they need the rights that "t$files" does.
    private Verification.Table table(Call call, SchemaTableName name)
    {
        call.checkCancelled().run();
        call.rights().checkCanSelect(name);
        CatalogTable table = catalog.table(call.session(), name);
        Optional<Snapshot> snapshot = open(catalog.tables().log(call.session(), table));
        snapshot.ifPresent(found -> WholeTableAccess.check(call.rights().accessControl(), name, found.definition(), "verify"));
        return new Verification.Table(name.getTableName(), table.location(), snapshot.isPresent());
    }

    // One lost table must not hide the faults of the rest of its schema.
    private static Optional<Snapshot> open(DeltaLog log)
    {
        try {
            return log.findLatest();
        }
        catch (TrinoException e) {
            if (Failures.hasCode(e, DELTA_CLONE_BAD_LOG)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    protected ConnectorSplitSource splits(ConnectorSession session, Verification verification)
    {
        return splitSources.of(new Feed(session, verification), 0);
    }

    @Override
    protected ConnectorPageSource pages(ConnectorSession session, Verification verification, ConnectorSplit split)
    {
        BatchSplit work = (BatchSplit) split;
        return background.start((checkCancelled, _) -> {
            List<Inspector.Fault> faults = new ArrayList<>();
            if (work.batch().isEmpty()) {
                faults.add(new Inspector.Fault(TableFolders.logFolder(work.root()), Problem.BAD_LOG, false));
            }
            // A batch counts as one copy against the node's limit
            fileWork.forEach(work.batch().stream(), checkCancelled, batch ->
                    faults.addAll(inspector.verify(session, batch, work.level(), checkCancelled)));
            return RowStreamTable.pages(session, COLUMNS, faults.stream()
                    .map(fault -> List.of(work.table(), fault.path().toString(), fault.problem().label(), fault.repairable())));
        });
    }

    /**
     * Reads one table's log at a time. A stream's {@code flatMap} would hold all of a table's splits at once.
     */
    private final class Feed
            implements SplitFeed
    {
        private final ConnectorSession session;
        private final Iterator<Verification.Table> tables;
        private final Level level;
        private SplitFeed current = SplitFeed.of(Stream.empty());

        Feed(ConnectorSession session, Verification verification)
        {
            this.session = session;
            this.tables = verification.tables().iterator();
            this.level = verification.level();
        }

        @Override
        public boolean advance(TupleDomain<ColumnHandle> dynamicFilter, Consumer<ConnectorSplit> splits)
        {
            if (current.advance(dynamicFilter, splits)) {
                return true;
            }
            if (!tables.hasNext()) {
                return false;
            }
            current.close();
            Verification.Table table = tables.next();
            Stream<Optional<Batch>> batches = Optional.of(table).filter(Verification.Table::readable)
                    .flatMap(_ -> open(catalog.log(session, table.root())))
                    .map(snapshot -> Batch.of(snapshot).map(Optional::of))
                    .orElseGet(() -> Stream.of(Optional.empty()));
            current = SplitFeed.of(batches.map(batch -> new BatchSplit(table.name(), table.root(), batch, level)));
            return true;
        }

        @Override
        public void close()
        {
            current.close();
        }
    }
}
