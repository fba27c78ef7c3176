package io.deltaclone.operation.publish;

import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Plan;
import io.deltaclone.job.Work;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.SourceListing;
import io.deltaclone.job.copy.Task;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.copy.Transfers;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.lineage.Publications;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.write.common.WriteId;
import io.deltaclone.write.common.WriteTarget;
import io.deltaclone.write.file.NewFiles;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The job that copies a planned publish's files into the source's folder and commits them there.
 */
final class PublishCommit
        implements Plan, Work
{
    private final ConnectorSession session;
    private final Intent intent;
    private final PublishPlan plan;
    private final boolean merge;
    private final NetChangeFeed changeFeed;
    private final Operation operation;
    private final NewFiles feedFiles;
    private Optional<List<ChangeFile>> feed = Optional.empty();

    PublishCommit(ConnectorSession session, Intent intent, PublishPlan plan, boolean merge, NetChangeFeed changeFeed, Operation operation)
    {
        this.session = session;
        this.intent = intent;
        this.plan = plan;
        this.merge = merge;
        this.changeFeed = changeFeed;
        this.operation = operation;
        Snapshot source = plan.branch().source();
        this.feedFiles = new NewFiles(source.storage(), new WriteTarget(WriteId.random(), source.root(), plan.definition(), List.of()));
    }

    @Override
    public Intent intent()
    {
        return intent;
    }

    @Override
    public Work begin(Operation operation)
    {
        plan.branch().source().checkNotDropped();
        operation.expect(plan.files().added());
        return this;
    }

    @Override
    public Optional<Tasks> tasks()
    {
        Snapshot source = plan.branch().source();
        Optional<Instant> reusableSince = Optional.of(Copier.reusableSince(source.definition()));
        Transfers transfers = new Transfers(Optional.of(source));
        // The clone may bring back a file that the source gave up long ago
        return Optional.of(new Tasks(plan.branch().head().storage(), source.storage(), SourceListing.NONE, () -> plan.files()
                .adds(FileQuery.WITHOUT_STATS)
                .map(placed ->
                        new Task(placed.add().size(), transfers.stillToDo(placed), reusableSince, placed.notTransferred(source.root())))));
    }

    @Override
    public void prepare()
    {
        feed = orDiscardFeed(() -> changeFeed.write(session, plan, feedFiles, operation::checkCancelled));
    }

    @Override
    public long commit(Gate gate)
    {
        return orDiscardFeed(() -> transaction().lastCheck(() -> gate.pass(Set.of())).commit().version());
    }

    private <T> T orDiscardFeed(Supplier<T> step)
    {
        try {
            return step.get();
        }
        catch (TrinoException e) {
            if (!Failures.isOutcomeUnknown(e)) {
                feedFiles.discardAll();
            }
            throw e;
        }
    }

    private Transaction transaction()
    {
        Branch branch = plan.branch();
        PublishedFiles files = plan.files();
        boolean dataChange = plan.changesRows() && feed.filter(List::isEmpty).isEmpty();
        long now = System.currentTimeMillis();
        List<SetTransaction> marks = Publications.marks(branch.head());
        Transaction transaction = branch.source().begin(Publications.OPERATION)
                .user(session)
                .parameter("clone", branch.cloneName().toString())
                .parameter("cloneVersion", Long.toString(branch.head().version()))
                .parameter("baseVersion", Long.toString(branch.base().version()))
                .parameter("merge", Boolean.toString(merge))
                .metric("numAddedFiles", files.added().files())
                .metric("numAddedBytes", files.added().bytes())
                .metric("numRemovedFiles", files.removed().files())
                .metric("numRemovedBytes", files.removed().bytes())
                .actions(marks::stream)
                .actions(plan.domains()::stream)
                .actions(() -> files.removes(FileQuery.WITHOUT_STATS).map(add -> add.remove(now, dataChange)))
                .actions(() -> files.adds(FileQuery.ALL).map(placed -> placed.add().withDataChange(dataChange)))
                .actions(() -> feed.stream().flatMap(List::stream));
        if (plan.changesDefinition()) {
            transaction.definition(plan.definition());
        }
        // A merge of files alone stands whatever else arrives; anything more was checked against this very version
        return merge && !plan.changesDefinition() ? transaction : transaction.readWholeTable().withoutRebase();
    }
}
