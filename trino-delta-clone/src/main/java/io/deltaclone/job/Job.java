package io.deltaclone.job;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.catalog.TableCatalog;
import io.deltaclone.error.Failures;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.job.progress.Operation.Phase;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.protect.drop.AbandonedCreations;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.entry.Keys;
import io.deltaclone.protect.registry.Lease;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.TableFolders;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

/**
 * Carries out every plan in the same steps: announce it, wait out cleanups, run its tasks, prepare, claim, commit. So a table appears or
 * changes whole or not at all, and never names a file that a cleanup may take.
 */
public final class Job
{
    private static final Duration POLL = Duration.ofMillis(100);

    private final FileWork fileWork;
    private final CatalogDirectory directory;

    public enum Outcome
    {
        COMMITTED,
        /**
         * Another statement gave the name to a table first.
         */
        NAME_TAKEN,
    }

    @Inject
    Job(FileWork fileWork, CatalogDirectory directory)
    {
        this.fileWork = fileWork;
        this.directory = directory;
    }

    /**
 * For tasks that the workers run ahead of {@link #run}, so that cleanups spare their copies and upkeep finds them after a crash.
 */
    public Lease<Attempt> announce(ConnectorSession session, Intent intent)
    {
        return intent.catalog().leases().post(session.getIdentity(), intent.toAttempt(session.getUser()));
    }

    public Outcome run(ConnectorSession session, Plan plan, Operation operation)
    {
        Intent intent = plan.intent();
        Attempt attempt = intent.toAttempt(session.getUser());
        Borrowing borrowing = new Borrowing(session, intent, directory, operation::checkCancelled);
        boolean hasWritten = false;
        // Post the attempt first: a cleanup that starts after this line will see it, and one that started before is waited out below
        try (Lease<Attempt> lease = intent.catalog().leases().post(session.getIdentity(), attempt)) {
            try {
                operation.enter(Phase.WAITING);
                borrowing.announce();
                operation.enter(Phase.PLANNING);
                Work work = plan.begin(operation);
                Optional<Tasks> tasks = work.tasks();
                if (tasks.isPresent()) {
                    operation.enter(Phase.COPYING);
                    hasWritten = true;
                    tasks.get().run(fileWork, operation);
                }
                work.prepare();
                operation.enter(Phase.COMMITTING);
                operation.targetVersion(work.commit(lenders -> {
                    borrowing.claim(plan, lenders);
                    if (!intent.creates() && !plan.revives()) {
                        checkNotDropped(session, intent);
                    }
                    operation.checkCancelled();
                    lease.checkHeld();
                }));
                return Outcome.COMMITTED;
            }
            catch (RuntimeException e) {
                if (intent.creates() && settleCreation(session, intent, attempt, lease.abandon(), e)) {
                    return Outcome.NAME_TAKEN;
                }
                if (hasWritten) {
                    // The same statement can use the copies. If none comes, upkeep deletes them
                    lease.abandon();
                }
                throw e;
            }
        }
    }

    /**
     * Leaves the attempt wherever its folder holds copies that the same statement can use.
     *
     * @return whether another statement made the table first
     */
    private static boolean settleCreation(ConnectorSession session, Intent intent, Attempt attempt, String key, RuntimeException failure)
    {
        if (Failures.isOutcomeUnknown(failure)) {
            return false;
        }
        CloneCatalog catalog = intent.catalog();
        Registry registry = catalog.registry(session);
        boolean taken = false;
        try {
            // Whoever took the first version in this folder is about to give it the name
            Instant deadline = catalog.leases().newLeaseEnd();
            while (Failures.hasCode(failure, TRANSACTION_CONFLICT)
                    && registry.hasRunningJob(attempt.location())
                    && !isTaken(session, intent)
                    && Instant.now().isBefore(deadline)) {
                Uninterruptibles.sleepUninterruptibly(POLL);
            }
            taken = isTaken(session, intent);
            if (taken && catalog.tables().standsFor(session, intent.table().name(), attempt.location())) {
                registry.attempts().delete(key);
            }
            else if (taken || !TableFolders.holdsData(registry.storage(), attempt.location())) {
                new AbandonedCreations(session, catalog, () -> {}).clear(key, attempt, catalog.folderUsers(session), taken);
            }
        }
        catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
        return taken;
    }

    // A drop that finds a job running leaves its entry for as long as the job lasts.
    private static void checkNotDropped(ConnectorSession session, Intent intent)
    {
        CatalogTable table = intent.table();
        if (intent.catalog().registry(session).dropped().find(Keys.of(table.location())).isPresent()
                && !intent.catalog().tables().standsFor(session, table.name(), table.location())) {
            throw new TrinoException(TRANSACTION_CONFLICT, "%s was dropped while this statement ran. Nothing was changed"
                    .formatted(intent.name()));
        }
    }

    private static boolean isTaken(ConnectorSession session, Intent intent)
    {
        TableCatalog tables = intent.catalog().tables();
        tables.forgetCached(session, intent.table().name());
        return tables.exists(session, intent.table().name());
    }
}
