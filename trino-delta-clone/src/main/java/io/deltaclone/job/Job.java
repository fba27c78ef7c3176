package io.deltaclone.job;

import com.google.inject.Inject;
import io.deltaclone.job.cluster.Workers;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.protect.entry.Attempt;
import io.deltaclone.protect.registry.Lease;
import io.trino.spi.connector.ConnectorSession;

/**
 * Carries out every plan in the same steps: announce it, wait out cleanups, run its tasks, prepare, claim, commit. So a table appears or
 * changes whole or not at all, and never names a file that a cleanup may take.
 */
public final class Job
{
    private final Workers workers;
    private final CatalogDirectory directory;

    @Inject
    Job(Workers workers, CatalogDirectory directory)
    {
        this.workers = workers;
        this.directory = directory;
    }

    /**
     * @throws NameTakenException if the plan creates a table, and another statement gave the name to one first
     */
    public void run(ConnectorSession session, Plan plan, Operation operation)
    {
        try (StagedJob job = stage(session, plan, operation)) {
            job.commit();
        }
    }

    /**
     * Does all but the commit, so that several tables' commits can lie close together. The result must be closed.
     */
    public StagedJob stage(ConnectorSession session, Plan plan, Operation operation)
    {
        // Post the attempt first: a cleanup that starts after this line will see it, and one that started before is waited out
        Lease<Attempt> lease = plan.intent().catalog().leases().post(session.getIdentity(), plan.intent().toAttempt(session.getUser()));
        Borrowing borrowing = new Borrowing(session, plan.intent(), directory, operation::checkCancelled);
        StagedJob job = new StagedJob(session, plan, operation, lease, borrowing, workers.of(session, operation::checkCancelled));
        try {
            job.prepare();
            return job;
        }
        catch (Throwable e) {
            job.close();
            throw e;
        }
    }
}
