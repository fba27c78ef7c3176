package io.deltaclone.operation.merge;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.format.delta.json.ActionSpool;
import io.deltaclone.format.delta.statistics.StatisticsFile;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Plan;
import io.deltaclone.job.Work;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.SourceListing;
import io.deltaclone.job.copy.Task;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.copy.Transfers;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.merge.row.RowWriter;
import io.deltaclone.operation.merge.side.Sides;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.definition.TableSetting;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.FileTotals;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_APPEND_ONLY;

/**
 * The job that puts a planned merge's files into its target's folder, and commits them there.
 */
public final class MergeCommit
        implements Plan, Work
{
    private final Intent intent;
    private final MergePlan plan;
    private final RowWriter writer;
    private final Transaction transaction;
    private final Runnable lastCheck;
    private final LongConsumer afterwards;
    private ActionSpool written = new ActionSpool();
    private Optional<Operation> operation = Optional.empty();

    private MergeCommit(
            Intent intent,
            MergePlan plan,
            RowWriter writer,
            Transaction transaction,
            Runnable lastCheck,
            LongConsumer afterwards)
    {
        this.intent = intent;
        this.plan = plan;
        this.writer = writer;
        this.transaction = transaction;
        this.lastCheck = lastCheck;
        this.afterwards = afterwards;
    }

    /**
     * Checks that the caller could make the same changes by hand.
     *
     * @param transaction on the target, with what the statement says of itself
     * @param lastCheck can stop the commit by throwing
     * @param afterwards gets the committed version, once the job has ended
     */
    public static MergeCommit of(
            Call call,
            Merger merger,
            Intent intent,
            MergePlan plan,
            Transaction transaction,
            Runnable lastCheck,
            LongConsumer afterwards)
    {
        Sides sides = plan.sides();
        if (plan.changesRows() && plan.removes() && sides.into().setting(TableSetting.APPEND_ONLY)) {
            throw sides.wording().refusal(DELTA_CLONE_APPEND_ONLY, ("%s is append-only, and would have rows changed or deleted. "
                    + "Set delta.appendOnly to false on it first").formatted(intent.name()));
        }
        MergeRights.check(call.rights(), intent.table().name(), plan);
        RowWriter writer = merger.writer(call, sides, sides.target().table(), plan.definition());
        return new MergeCommit(intent, plan, writer, transaction.user(call.session()), lastCheck, afterwards);
    }

    @Override
    public void committed(long version)
    {
        afterwards.accept(version);
    }

    @Override
    public Intent intent()
    {
        return intent;
    }

    @Override
    public Work begin(Operation operation)
    {
        plan.sides().target().table().checkNotDropped();
        operation.expect(plan.files().added());
        this.operation = Optional.of(operation);
        return this;
    }

    @Override
    public Optional<Tasks> tasks()
    {
        Snapshot target = plan.sides().target().table();
        Optional<Instant> reusableSince = Optional.of(Copier.reusableSince(target.definition()));
        Transfers transfers = new Transfers(Optional.of(target));
        // The merge may bring back a file that the target gave up long ago
        return Optional.of(new Tasks(plan.sides().incoming().table().storage(), target.storage(), SourceListing.NONE, () -> plan.files()
                .adds(FileQuery.WITHOUT_STATS, false)
                .map(placed ->
                        new Task(placed.add().size(), transfers.stillToDo(placed), reusableSince, placed.notTransferred(target.root())))));
    }

    @Override
    public void prepare()
    {
        written = writer.orDiscard(() -> writer.write(plan.rows()));
        FileMerge files = plan.files();
        FileTotals added = files.added().plus(FileTotals.of(written.of(AddFile.class)));
        FileTotals removed = files.removed().plus(new FileTotals(
                written.of(RemoveFile.class).count(),
                written.of(RemoveFile.class).mapToLong(file -> file.size().orElse(0)).sum()));
        operation.orElseThrow().changed(added, removed);
        long now = System.currentTimeMillis();
        transaction.metric("numAddedFiles", added.files())
                .metric("numAddedBytes", added.bytes())
                .metric("numRemovedFiles", removed.files())
                .metric("numRemovedBytes", removed.bytes())
                .actions(plan.domains()::stream)
                .actions(() -> files.removes(FileQuery.WITHOUT_STATS).map(add -> add.remove(now, plan.changesRows())))
                .actions(() -> files.adds(FileQuery.ALL, false).map(placed -> placed.add().withDataChange(plan.changesRows())))
                .actions(written::stream);
        if (plan.changesDefinition()) {
            transaction.definition(plan.definition());
        }
        // A merge of rows without a key stands whatever else arrives; anything more was checked against this very version
        if (plan.changesDefinition() || plan.byKey()) {
            transaction.readWholeTable().withoutRebase();
        }
    }

    @Override
    public void checkCurrent()
    {
        transaction.checkConflicts();
    }

    @Override
    public void discard()
    {
        writer.discard();
    }

    @Override
    public long commit(Gate gate)
    {
        StatisticsFile statistics = new StatisticsFile(plan.sides().target().table().log());
        boolean outdated = plan.changesRows() && statistics.isOutdatedBy(plan.files().removed());
        Runnable forgetOutdated = outdated ? statistics::forget : () -> {};
        transaction.lastCheck(() -> {
            forgetOutdated.run();
            lastCheck.run();
            gate.pass(Set.of());
        });
        Snapshot committed = writer.orDiscard(transaction::commit);
        forgetOutdated.run();
        if (outdated) {
            statistics.inherit(plan.sides().incoming().table(), plan.files().added(), committed);
        }
        return committed.version();
    }
}
