package io.deltaclone.operation.clone.delta;

import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.catalog.OpenTable;
import io.deltaclone.format.delta.DeltaLog;
import io.deltaclone.format.delta.RowIdAssigner;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.format.delta.statistics.ExtendedStatistics;
import io.deltaclone.format.delta.statistics.StatisticsFile;
import io.deltaclone.job.Work;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.job.copy.SourceListing;
import io.deltaclone.job.copy.Task;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.copy.Transfers;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.operation.clone.CloneMode;
import io.deltaclone.operation.lineage.CloneCommits;
import io.deltaclone.operation.lineage.Detours;
import io.deltaclone.operation.lineage.RefreshCommit;
import io.deltaclone.operation.source.Origin;
import io.deltaclone.protect.Loans;
import io.deltaclone.protect.entry.Loan;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.Together;
import io.deltaclone.table.TableName;
import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileTotals;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.file.StoredFiles;
import io.deltaclone.table.lineage.CloneKind;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;

/**
 * The copies and the one commit that make a Delta table equal its source.
 */
final class DeltaClone
        implements Work
{
    private final ConnectorSession session;
    private final DeltaClonePlan plan;
    private final CloneDecision<OpenDeltaTable> decision;
    private final FileDifference difference;
    private final FileTotals sourceTotals;
    private final List<Action> stateChanges;
    private final Predicate<StoragePath> isStored;
    private final Operation operation;
    private FileTotals transferred = FileTotals.NONE;

    private DeltaClone(
            ConnectorSession session,
            DeltaClonePlan plan,
            FileDifference difference,
            FileTotals sourceTotals,
            List<Action> stateChanges,
            Predicate<StoragePath> isStored,
            Operation operation)
    {
        this.session = session;
        this.plan = plan;
        this.decision = plan.decision();
        this.difference = difference;
        this.sourceTotals = sourceTotals;
        this.stateChanges = stateChanges;
        this.isStored = isStored;
        this.operation = operation;
    }

    static Work begin(ConnectorSession session, DeltaClonePlan plan, Operation operation)
    {
        // A replace is how a table that has lost files is mended, so it does not take the log's word for them
        Predicate<StoragePath> isStored = plan.existing().isPresent() && plan.decision().mode() == CloneMode.REPLACE
                ? StoredFiles.list(plan.log().storage(), plan.log().root())::contains
                : _ -> true;
        FileTotals sourceTotals = plan.source().totals();
        FileDifference difference = FileDifference.of(plan, ComparedFiles.of(plan, sourceTotals), plan.placements(session), isStored);
        operation.expect(difference.added());
        operation.cloning(sourceTotals);
        List<Action> stateChanges = plan.stateChanges();
        if (difference.isEmpty() && stateChanges.isEmpty() && plan.existing().filter(plan::isDefinedAsPlanned).isPresent()) {
            Snapshot table = plan.existing().orElseThrow();
            // Upkeep may have taken back the claims of an earlier attempt that committed and got no name
            return gate -> name(session, plan, table, () -> gate.pass(Loans.lendersOf(table, Optional.empty())));
        }
        if (difference.removed().files() > 0 && plan.existing().orElseThrow().definition().setting(TableSetting.APPEND_ONLY)) {
            throw new TrinoException(DELTA_CLONE_APPEND_ONLY, appendOnlyRefusal(plan));
        }
        return new DeltaClone(session, plan, difference, sourceTotals, stateChanges, isStored, operation);
    }

    private static String appendOnlyRefusal(DeltaClonePlan plan)
    {
        CloneDecision<OpenDeltaTable> decision = plan.decision();
        TableName name = decision.target().qualifiedName();
        if (decision.existing().flatMap(OpenTable::lineage).filter(own -> !own.hasFilterOf(Optional.of(decision.lineage()))).isPresent()) {
            return ("Can't move the filter of %s: it is append-only, and would lose rows. Keep its partitions in the WHERE clause; or "
                    + "clone to a new name with properties => MAP(ARRAY['delta.appendOnly'], ARRAY['false'])").formatted(name);
        }
        if (plan.keepsOwnChanges()) {
            return ("Can't refresh %s: it is append-only, and the merge would replace files that one side has removed or compacted. "
                    + "Publish it with merge => true, and then make a new clone; or set delta.appendOnly to false on it while you "
                    + "refresh it").formatted(name);
        }
        return ("Can't refresh %s: it is append-only, and its source has removed or compacted files. Clone the source to a new name; or, "
                + "to let this table lose those rows too, set delta.appendOnly to false on it and refresh with discard_changes => true")
                .formatted(name);
    }

    @Override
    public Optional<Tasks> tasks()
    {
        if (decision.kind() == CloneKind.SHALLOW && plan.existing().isEmpty()) {
            return Optional.empty();
        }
        checkRowCounts();
        StoragePath root = plan.log().root();
        Optional<Instant> reusableSince = Optional.of(Copier.reusableSince(plan.definition())).filter(_ -> decision.adopted());
        Transfers transfers = new Transfers(plan.existing(), isStored);
        return Optional.of(new Tasks(
                plan.source().storage(),
                plan.log().storage(),
                decision.kind() == CloneKind.DEEP ? SourceListing.of(plan.source(), root, difference.added().files()) : SourceListing.NONE,
                // A restore brings back files that the table had given up, and that another engine may have vacuumed
                () -> difference.toPutInPlace().map(placed -> new Task(
                        placed.add().size(),
                        transfers.stillToDo(placed),
                        reusableSince,
                        decision.isRestore() ? placed.notTransferred(root) : List.of())).map(this::count)));
    }

    // The commit would find this too, but only after all the copying.
    private void checkRowCounts()
    {
        if (decision.kind() != CloneKind.SHALLOW && RowIdAssigner.isActive(plan.definition())) {
            try (Stream<Placement.Placed> adds = difference.adds()) {
                adds.forEach(placed -> RowIdAssigner.requireRowCount(plan.source().root(), placed.add()));
            }
        }
    }

    private Task count(Task task)
    {
        transferred = transferred.plus(task.copies());
        return task;
    }

    @Override
    public void checkCurrent()
    {
        plan.existing().ifPresent(table -> table.begin(CloneCommits.OPERATION).withoutRebase().checkConflicts());
    }

    @Override
    public long commit(Gate gate)
    {
        DeltaLog log = plan.log();
        Origin origin = decision.origin();
        Lenders lenders = new Lenders(log.storage(), log.root(), Loan.lenders(origin.folders()));
        Transaction transaction = plan.existing()
                .map(table -> table.begin(CloneCommits.OPERATION).definition(plan.definition()).readWholeTable().withoutRebase()
                        .evenIfReadOnly())
                .orElseGet(() -> log.create(plan.definition(), CloneCommits.OPERATION).checkpointed());
        if (decision.hasNewFolder()) {
            transaction.inNewFolder();
        }
        stateChanges.forEach(transaction::action);
        plan.existing().ifPresent(table -> {
            Detours.marks(plan.read(), origin.ancestors(), table).forEach(transaction::action);
            CloneCommits.describe(transaction, origin.tableId(), decision.mode() == CloneMode.REFRESH
                    && !decision.request().discardChanges() && !decision.changesSource());
        });
        decision.request().publication().ifPresent(parameters -> parameters.forEach(transaction::parameter));
        if (!decision.keepsLineage()) {
            RefreshCommit.tags(decision.table().name()).forEach(transaction::tag);
        }
        decision.lineage().filter().ifPresent(filter -> transaction.parameter("predicate", filter.toString()));
        if (plan.keepsOwnChanges()) {
            transaction.parameter(CloneCommits.MERGE, "true");
        }
        if (difference.maySupersede()) {
            transaction.superseding();
        }
        if (plan.startsRowTracking()) {
            transaction.restating(() -> difference.kept().filter(add -> add.rowIds().isEmpty()));
        }
        // A refresh that keeps a file is an ordinary change of rows, which statistics outlive
        StatisticsFile statistics = new StatisticsFile(log);
        boolean outdated = plan.existing().isPresent()
                && (decision.mode() != CloneMode.REFRESH || difference.added().files() >= sourceTotals.files());
        Runnable forgetOutdated = outdated ? statistics::forget : () -> {};
        Supplier<Optional<ExtendedStatistics>> inherited = Together.at(plan.source().root())
                .start(() -> statistics.toInherit(plan.source(), sourceTotals));
        Snapshot committed = transaction.user(session)
                .parameter("source", origin.displayName())
                .parameter(CloneCommits.SOURCE_VERSION, Long.toString(origin.version()))
                .parameter("isShallow", Boolean.toString(decision.kind() != CloneKind.DEEP))
                .metric("sourceTableSize", sourceTotals.bytes())
                .metric("sourceNumOfFiles", sourceTotals.files())
                .metric("numRemovedFiles", difference.removed().files())
                .metric("removedFilesSize", difference.removed().bytes())
                .metric("numCopiedFiles", transferred.files())
                .metric("copiedFilesSize", transferred.bytes())
                .actions(difference::removes)
                .actions(() -> difference.adds().map(placed -> admit(placed.add(), lenders)))
                .lastCheck(() -> {
                    forgetOutdated.run();
                    gate.pass(lenders.folders());
                })
                .followUp(table -> {
                    forgetOutdated.run();
                    inherited.get().ifPresent(found -> statistics.inherit(found, table));
                })
                .commit();
        operation.changed(difference.added(), difference.removed());
        operation.transferred(transferred);
        return name(session, plan, committed, () -> {});
    }

    static long name(ConnectorSession session, DeltaClonePlan plan, Snapshot table, Runnable beforehand)
    {
        if (!plan.decision().named()) {
            beforehand.run();
            plan.decision().target().catalog().tables().createTable(session, plan.decision().table());
        }
        return table.version();
    }

    private AddFile admit(AddFile add, Lenders lenders)
    {
        operation.checkCancelled();
        plan.admit(add.storedFiles(plan.log().root()), lenders);
        return add.withDataChange(true);
    }
}
