package io.deltaclone.operation.publish;

import com.google.common.collect.ImmutableSet;
import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.copy.Copier;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.copy.Placement;
import io.deltaclone.job.copy.Transfers;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operation.Phase;
import io.deltaclone.operation.clone.CloneBase;
import io.deltaclone.operation.clone.CloneCatalog;
import io.deltaclone.operation.clone.SourceCheck;
import io.deltaclone.protect.Lease;
import io.deltaclone.protect.PendingClone;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.action.ChangeFile;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.write.file.NewFiles;
import io.deltaclone.write.target.WriteId;
import io.deltaclone.write.target.WriteTarget;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;

/**
 * Copies a planned publish's files into the source's folder and commits them there.
 */
public final class PublishCommit
{
    private final CloneCatalog catalog;
    private final FileWork fileWork;
    private final NetChangeFeed changeFeed;

    @Inject
    PublishCommit(CloneCatalog catalog, FileWork fileWork, NetChangeFeed changeFeed)
    {
        this.catalog = catalog;
        this.fileWork = fileWork;
        this.changeFeed = changeFeed;
    }

    Snapshot run(ConnectorSession session, CloneCatalog cloneCatalog, PublishPlan plan, boolean merge, Operation operation)
    {
        Branch branch = plan.branch();
        Snapshot source = branch.source();
        // Keeps cleanups away from the copies until they are committed
        PendingClone pending = new PendingClone(branch.sourceName(), source.root(), false, source.tableId(), session.getUser(), PendingClone.ON_EXISTING_TABLE, source.root(), source.version(), Instant.EPOCH);
        try (Lease<PendingClone> lease = catalog.registries().post(session.getIdentity(), pending)) {
            operation.enter(Phase.WAITING);
            for (CloneCatalog side : ImmutableSet.of(catalog, cloneCatalog)) {
                side.registries().awaitCleanups(session.getIdentity(), List.of(source.root(), branch.head().root()), operation::checkCancelled);
            }
            operation.expect(plan.files().added());
            operation.enter(Phase.COPYING);
            copyFiles(plan, operation);

            NewFiles feedFiles = new NewFiles(source.storage(), new WriteTarget(WriteId.random(), source.root(), plan.definition(), List.of()));
            try {
                Optional<List<ChangeFile>> feed = changeFeed.write(session, plan, feedFiles, operation::checkCancelled);
                operation.enter(Phase.COMMITTING);
                return transaction(session, plan, feed, merge)
                        .lastCheck(() -> {
                            operation.checkCancelled();
                            lease.checkHeld();
                        })
                        .commit();
            }
            catch (TrinoException e) {
                if (!Failures.isOutcomeUnknown(e)) {
                    feedFiles.discardAll();
                }
                throw e;
            }
        }
    }

    private void copyFiles(PublishPlan plan, Operation operation)
    {
        Snapshot source = plan.branch().source();
        Copier copier = new Copier(plan.branch().head().storage(), source.storage(), Optional.of(Copier.reusableSince(source.definition())));
        Transfers transfers = new Transfers(Optional.of(source));
        try (Stream<Placement.Placed> adds = plan.files().adds(FileQuery.WITHOUT_STATS)) {
            fileWork.forEach(adds.map(placed -> Map.entry(placed, transfers.stillToDo(placed))), operation::checkCancelled, file -> {
                file.getValue().forEach(transfer -> copier.run(transfer).ifPresent(operation::copied));
                checkStillThere(plan.branch(), file.getKey());
                operation.placed(file.getKey().add().size());
            });
        }
    }

    // The clone may bring back a file that the source gave up long ago.
    private static void checkStillThere(Branch branch, Placement.Placed placed)
    {
        for (StoragePath file : placed.add().storedFiles(branch.source().root())) {
            if (placed.transfers().stream().noneMatch(transfer -> transfer.to().equals(file)) && !SourceCheck.exists(branch.source().storage(), file)) {
                throw branch.refusal(DELTA_CLONE_FILE_MISSING, "file %s has been vacuumed or deleted. Restore it, or refresh the clone with discard_changes => true".formatted(file));
            }
        }
    }

    private static Transaction transaction(ConnectorSession session, PublishPlan plan, Optional<List<ChangeFile>> feed, boolean merge)
    {
        Branch branch = plan.branch();
        PublishedFiles files = plan.files();
        boolean dataChange = plan.changesRows() && feed.filter(List::isEmpty).isEmpty();
        long now = System.currentTimeMillis();
        Transaction transaction = branch.source().begin("PUBLISH")
                .user(session)
                .parameter("clone", branch.cloneName().toString())
                .parameter("cloneVersion", Long.toString(branch.head().version()))
                .parameter("baseVersion", Long.toString(branch.base().version()))
                .parameter("merge", Boolean.toString(merge))
                .metric("numAddedFiles", files.added().files())
                .metric("numAddedBytes", files.added().bytes())
                .metric("numRemovedFiles", files.removed().files())
                .metric("numRemovedBytes", files.removed().bytes())
                .action(CloneBase.mark(branch.head()))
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
