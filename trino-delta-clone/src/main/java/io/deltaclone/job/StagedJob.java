package io.deltaclone.job;

import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.error.Failures;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operation.Phase;
import io.deltaclone.job.work.Runner;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.drop.AbandonedCreations;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.registry.Lease;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANCELLED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * A job between its announcement and its end. Closing it before the commit takes it back. Not thread-safe.
 */
public final class StagedJob
        implements AutoCloseable
{
    private static final Duration POLL = Duration.ofMillis(100);

    private final ConnectorSession session;
    private final Plan plan;
    private final Intent intent;
    private final Operation operation;
    private final Lease<Attempt> lease;
    private final Borrowing borrowing;
    private final Runner runner;
    private Optional<Work> prepared = Optional.empty();
    private boolean hasWritten;
    private Optional<RuntimeException> failure = Optional.empty();
    private OptionalLong committed = OptionalLong.empty();

    StagedJob(ConnectorSession session, Plan plan, Operation operation, Lease<Attempt> lease, Borrowing borrowing, Runner runner)
    {
        this.session = session;
        this.plan = plan;
        this.intent = plan.intent();
        this.operation = operation;
        this.lease = lease;
        this.borrowing = borrowing;
        this.runner = runner;
    }

    void prepare()
    {
        settlingFailure(() -> {
            operation.enter(Phase.WAITING);
            borrowing.announce();
            operation.enter(Phase.PLANNING);
            Work work = plan.begin(operation);
            Optional<Tasks> tasks = work.tasks();
            if (tasks.isPresent()) {
                operation.enter(Phase.COPYING);
                hasWritten = true;
                tasks.get().run(runner, operation);
            }
            hasWritten |= work.copiesWhilePreparing();
            work.prepare();
            prepared = Optional.of(work);
        });
    }

    /**
     * Fails if the commit is already bound to.
     */
    public void check()
    {
        lease.checkHeld();
        prepared.orElseThrow().checkCurrent();
        boolean hasLostName = intent.creates() ? plan.displacement().isEmpty() && isTaken() : !hasName();
        if (hasLostName) {
            throw new TrinoException(TRANSACTION_CONFLICT, "%s was made, dropped or renamed while this statement ran. Run it again"
                    .formatted(intent.name()));
        }
    }

    public void commit()
    {
        Work work = prepared.orElseThrow();
        prepared = Optional.empty();
        settlingFailure(() -> {
            runner.dismissWorkers();
            operation.enter(Phase.COMMITTING);
            committed = OptionalLong.of(work.commit(this::passGate));
            operation.targetVersion(committed.orElseThrow());
        });
    }

    private void passGate(Set<StoragePath> lenders)
    {
        // Once the lease has lapsed the folder may be another statement's, whose claim must stay
        lease.checkHeld();
        borrowing.claim(plan, lenders);
        if (!intent.creates() && !plan.revives()) {
            checkNotDropped();
        }
        operation.checkCancelled();
        lease.checkHeld();
        plan.displacement().ifPresent(Runnable::run);
    }

    @Override
    public void close()
    {
        try (lease) {
            prepared.ifPresent(work -> {
                work.discard();
                settle(new TrinoException(DELTA_CLONE_CANCELLED, "The job was taken back before its commit"));
            });
        }
        if (committed.isPresent()) {
            plan.committed(committed.getAsLong());
        }
        else if (failure.filter(found -> !Failures.isOutcomeUnknown(found)).isPresent()) {
            plan.failed();
        }
    }

    private void settlingFailure(Runnable step)
    {
        try {
            step.run();
        }
        catch (RuntimeException e) {
            if (settle(e) && plan.displacement().isEmpty()) {
                throw new NameTakenException(intent.name(), e);
            }
            throw e;
        }
    }

    /**
     * @return whether another statement made the table first
     */
    private boolean settle(RuntimeException cause)
    {
        failure = Optional.of(cause);
        if (intent.creates()) {
            String key = lease.abandon();
            // The attempt is all that lists a copy which arrives late
            return !runner.hasStragglers() && settleCreation(key, cause);
        }
        if (hasWritten || runner.hasStragglers()) {
            // The same statement can use the copies. If none comes, upkeep deletes them
            lease.abandon();
        }
        return false;
    }

    /**
     * Leaves the attempt wherever its folder holds copies that the same statement can use.
     *
     * @return whether another statement made the table first
     */
    private boolean settleCreation(String key, RuntimeException cause)
    {
        if (Failures.isOutcomeUnknown(cause)) {
            return false;
        }
        Attempt attempt = intent.toAttempt(session.getUser());
        CloneCatalog catalog = intent.catalog();
        Registry registry = catalog.registry(session);
        boolean taken = false;
        try {
            // Whoever took the first version in this folder is about to give it the name
            Instant deadline = catalog.leases().newLeaseEnd();
            while (Failures.hasCode(cause, TRANSACTION_CONFLICT)
                    && registry.hasRunningJob(attempt.location())
                    && !isTaken()
                    && Instant.now().isBefore(deadline)) {
                Uninterruptibles.sleepUninterruptibly(POLL);
            }
            taken = isTaken();
            if (taken && hasName()) {
                registry.attempts().delete(key);
            }
            else if (taken || !TableFolders.holdsData(registry.storage(), attempt.location())) {
                new AbandonedCreations(session, catalog, () -> {}).clear(key, attempt, catalog.folderUsers(session), taken);
            }
        }
        catch (RuntimeException e) {
            cause.addSuppressed(e);
        }
        return taken;
    }

    // A drop that finds a job running leaves its entry for as long as the job lasts.
    private void checkNotDropped()
    {
        if (intent.catalog().registry(session).findDrop(intent.table().location()).isPresent() && !hasName()) {
            throw new TrinoException(TRANSACTION_CONFLICT, "%s was dropped while this statement ran. Nothing was changed"
                    .formatted(intent.name()));
        }
    }

    private boolean hasName()
    {
        return intent.catalog().tables().standsFor(session, intent.table().name(), intent.table().location());
    }

    // By any table or view, this job's own included.
    private boolean isTaken()
    {
        TableCatalog tables = intent.catalog().tables();
        tables.forgetCached(session, intent.table().name());
        return tables.exists(session, intent.table().name());
    }
}
