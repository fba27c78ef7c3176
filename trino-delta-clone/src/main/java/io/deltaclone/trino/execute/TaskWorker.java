package io.deltaclone.trino.execute;

import com.google.inject.Inject;
import io.deltaclone.job.cluster.FillerSplit;
import io.deltaclone.job.cluster.SplitRunner;
import io.deltaclone.job.cluster.TaskSplit;
import io.deltaclone.trino.read.SplitWorker;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.EmptyPageSource;

/**
 * Runs a job's splits, within the node's limit on copies.
 */
record TaskWorker(SplitRunner runner, BackgroundWork background)
        implements SplitWorker
{
    @Inject
    TaskWorker {}

    @Override
    public boolean handles(ConnectorSplit split)
    {
        return split instanceof TaskSplit || split instanceof FillerSplit;
    }

    @Override
    public ConnectorPageSource pages(ConnectorSession session, ConnectorSplit split)
    {
        if (!(split instanceof TaskSplit tasks)) {
            return new EmptyPageSource();
        }
        return background.start((checkCancelled, progress) -> {
            runner.run(session, tasks, checkCancelled, progress);
            return new EmptyPageSource();
        });
    }
}
