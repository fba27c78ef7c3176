package io.deltaclone.operation.verify;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Job;
import io.deltaclone.job.Plan;
import io.deltaclone.job.Work;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operation.Phase;
import io.deltaclone.kernel.Z85;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.registry.Lease;
import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.DeletionVector;
import io.deltaclone.table.definition.Protocols;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.file.StoredFiles;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * The coordinator's part in a repair: it keeps cleanups away from the workers' files, and commits their copies of borrowed ones.
 */
public final class Repairer
{
    private final CloneCatalog catalog;
    private final Job job;

    @Inject
    Repairer(CloneCatalog catalog, Job job)
    {
        this.catalog = catalog;
        this.job = job;
    }

    /**
     * Covers the workers' copies, until the caller ends it.
     */
    public Lease<Attempt> announce(ConnectorSession session, OpenDeltaTable table)
    {
        return job.announce(session, intent(session, table));
    }

    /**
     * For after {@link #announce}. The stream must be closed.
     */
    public Stream<Batch> batches(ConnectorSession session, OpenDeltaTable table, Operation operation)
    {
        operation.enter(Phase.WAITING);
        catalog.leases().awaitCleanups(session.getIdentity(), Set.of(table.root()), operation::checkCancelled);
        operation.enter(Phase.COPYING);
        // Read again, or what a cleanup has rightly deleted meanwhile would come back
        return Batch.of(latest(table));
    }

    /**
     * Where a writer gets in first it plans again, so the table stays in use.
     */
    public void commit(ConnectorSession session, OpenDeltaTable table, List<Repairs> repairs, Operation operation)
    {
        FileKeySet copiedIn = new FileKeySet();
        repairs.forEach(batch -> batch.addCopiedInTo(copiedIn));
        ConflictRetries.run(() -> {
            Snapshot latest = latest(table);
            Swap swap = new Swap(session, intent(session, new OpenDeltaTable(table.table(), latest)), latest, copiedIn);
            if (copiedIn.isEmpty() || swap.isEmpty()) {
                operation.targetVersion(latest.version());
                return;
            }
            Protocols.checkWritable(latest.definition().protocol(), latest.root(), "repair the borrowed files of");
            job.run(session, swap, operation);
        });
    }

    private static Snapshot latest(OpenDeltaTable table)
    {
        return table.snapshot().log().findLatest().filter(latest -> latest.tableId().equals(table.tableId())).orElseThrow(() ->
                new TrinoException(TRANSACTION_CONFLICT, "%s was dropped while it was being repaired".formatted(table.name())));
    }

    private Intent intent(ConnectorSession session, OpenDeltaTable table)
    {
        return Intent.toChange(catalog, table, Intent.Reading.of(session, catalog, table.snapshot()));
    }

    /**
     * Names the copies in place of the borrowed files, without changing a row.
     */
    private record Swap(ConnectorSession session, Intent intent, Snapshot table, FileKeySet copiedIn)
            implements Plan, Work
    {
        boolean isEmpty()
        {
            try (Stream<AddFile> adds = affected(FileQuery.WITHOUT_STATS)) {
                return adds.findAny().isEmpty();
            }
        }

        @Override
        public Work begin(Operation operation)
        {
            table.checkNotDropped();
            // Another engine's VACUUM, or one of ours after a lapsed lease, may have taken a copy
            StoredFiles stored = StoredFiles.list(table.storage(), table.root());
            try (Stream<AddFile> adds = affected(FileQuery.WITHOUT_STATS)) {
                adds.flatMap(add -> Stream.concat(data(add).stream(), vector(add).stream()))
                        .filter(file -> !stored.contains(table.root().child(file.copyName())))
                        .findAny()
                        .ifPresent(file -> {
                            throw new TrinoException(DELTA_CLONE_FILE_MISSING, "The new copy of %s has been deleted. Run repair again"
                                    .formatted(file.path()));
                        });
            }
            return this;
        }

        @Override
        public long commit(Gate gate)
        {
            long now = System.currentTimeMillis();
            return table.begin("REPAIR")
                    .user(session)
                    .evenIfReadOnly()
                    .tag(Transaction.ROW_IDS_PRESERVED, "true")
                    .metric("numCopiedFiles", copiedIn.size())
                    .actions(() -> affected(FileQuery.ALL).flatMap(add -> Stream.of(add.remove(now, false), moved(add))))
                    .lastCheck(() -> gate.pass(Set.of()))
                    .commit()
                    .version();
        }

        private Stream<AddFile> affected(FileQuery query)
        {
            return table.files(query).filter(add -> data(add).isPresent() || vector(add).isPresent());
        }

        private AddFile moved(AddFile add)
        {
            Optional<DeletionVector> vector = add.deletionVector().map(old -> vector(add)
                    .map(file -> old.movedTo("u", Z85.encode(CopyNames.vectorCopy(file.path()))))
                    .orElse(old));
            return add.withLocation(data(add).map(LoggedFile::copyName).orElse(add.path()), vector).withDataChange(false);
        }

        private Optional<LoggedFile> data(AddFile add)
        {
            return Optional.of(LoggedFile.ofData(table.root(), add)).filter(this::isCopiedIn);
        }

        private Optional<LoggedFile> vector(AddFile add)
        {
            return LoggedFile.ofVector(table.root(), add).filter(this::isCopiedIn);
        }

        private boolean isCopiedIn(LoggedFile file)
        {
            return copiedIn.contains(FileKey.of(file.path()));
        }
    }
}
