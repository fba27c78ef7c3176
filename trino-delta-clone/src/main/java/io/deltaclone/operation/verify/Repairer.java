package io.deltaclone.operation.verify;

import com.google.inject.Inject;
import io.deltaclone.catalog.OpenDeltaTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.delta.Transaction;
import io.deltaclone.job.Intent;
import io.deltaclone.job.Job;
import io.deltaclone.job.Plan;
import io.deltaclone.job.Work;
import io.deltaclone.job.cluster.Workers;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operation.Phase;
import io.deltaclone.job.work.Runner;
import io.deltaclone.kernel.Z85;
import io.deltaclone.operation.call.ConflictRetries;
import io.deltaclone.protect.CloneCatalog;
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

import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.util.function.Function.identity;

/**
 * Repairs a table's files, and commits the copies of borrowed ones.
 */
public final class Repairer
{
    private final CloneCatalog catalog;
    private final Job job;
    private final Workers workers;

    @Inject
    Repairer(CloneCatalog catalog, Job job, Workers workers)
    {
        this.catalog = catalog;
        this.job = job;
        this.workers = workers;
    }

    public Repairs repair(ConnectorSession session, OpenDeltaTable table, Level level, Operation operation)
    {
        Intent intent = Intent.toChange(catalog, table, Intent.Reading.of(session, catalog, table.snapshot()));
        Repair repair = new Repair(session, intent, table, level, workers.of(session, operation::checkCancelled), operation);
        job.run(session, repair, operation);
        operation.expect(repair.outcome().repaired());
        return repair.outcome();
    }

    private static final class Repair
            implements Plan, Work
    {
        private final ConnectorSession session;
        private final Intent intent;
        private final OpenDeltaTable table;
        private final Level level;
        private final Runner runner;
        private final Operation operation;
        private final FileKeySet copiedIn = new FileKeySet();
        private Repairs outcome = Repairs.NONE;

        Repair(ConnectorSession session, Intent intent, OpenDeltaTable table, Level level, Runner runner, Operation operation)
        {
            this.session = session;
            this.intent = intent;
            this.table = table;
            this.level = level;
            this.runner = runner;
            this.operation = operation;
        }

        @Override
        public Intent intent()
        {
            return intent;
        }

        @Override
        public Work begin(Operation operation)
        {
            operation.enter(Phase.COPYING);
            return this;
        }

        @Override
        public boolean copiesWhilePreparing()
        {
            return true;
        }

        @Override
        public void prepare()
        {
            // Read again, or what a cleanup has rightly deleted meanwhile would come back
            try (Stream<Batch> batches = Batch.of(latest(table))) {
                runner.run(new Repairing(level), batches, identity(), (_, result) -> add(Repairing.RESULT.fromJson(result)));
            }
        }

        // Where a writer gets in first it plans again, so the table stays in use.
        @Override
        public long commit(Gate gate)
        {
            return ConflictRetries.get(() -> {
                Snapshot latest = latest(table);
                Swap swap = new Swap(session, latest, copiedIn);
                if (copiedIn.isEmpty() || swap.isEmpty()) {
                    return latest.version();
                }
                Protocols.checkWritable(latest.definition().protocol(), latest.root(), "repair the borrowed files of");
                swap.checkCopies();
                return swap.commit(gate);
            });
        }

        synchronized Repairs outcome()
        {
            return outcome;
        }

        private synchronized void add(Repairs batch)
        {
            batch.addCopiedInTo(copiedIn);
            outcome = outcome.plus(batch);
            operation.copied(batch.repaired());
        }
    }

    private static Snapshot latest(OpenDeltaTable table)
    {
        return table.snapshot().log().findLatest().filter(latest -> latest.tableId().equals(table.tableId())).orElseThrow(() ->
                new TrinoException(TRANSACTION_CONFLICT, "%s was dropped while it was being repaired".formatted(table.name())));
    }

    /**
     * Names the copies in place of the borrowed files, without changing a row.
     */
    private record Swap(ConnectorSession session, Snapshot table, FileKeySet copiedIn)
    {
        boolean isEmpty()
        {
            try (Stream<AddFile> adds = affected(FileQuery.WITHOUT_STATS)) {
                return adds.findAny().isEmpty();
            }
        }

        void checkCopies()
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
        }

        long commit(Work.Gate gate)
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
