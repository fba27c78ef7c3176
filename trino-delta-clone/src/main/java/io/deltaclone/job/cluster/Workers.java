package io.deltaclone.job.cluster;

import com.google.inject.Inject;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.work.Runner;
import io.deltaclone.job.work.Site;
import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.scan.file.FileReader;
import io.deltaclone.write.Sinks;
import io.trino.spi.NodeManager;
import io.trino.spi.connector.ConnectorSession;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Says where each statement's tasks run: those of an {@code EXECUTE} on the cluster, and all others on this node.
 */
public final class Workers
{
    private final FileWork fileWork;
    private final FileReader reader;
    private final Sinks sinks;
    private final ParquetFiles parquet;
    private final NodeManager nodes;
    private final Map<String, ClusterRunner> runnersByQuery = new ConcurrentHashMap<>();

    @Inject
    Workers(FileWork fileWork, FileReader reader, Sinks sinks, ParquetFiles parquet, NodeManager nodes)
    {
        this.fileWork = fileWork;
        this.reader = reader;
        this.sinks = sinks;
        this.parquet = parquet;
        this.nodes = nodes;
    }

    public Runner of(ConnectorSession session, Runnable checkCancelled)
    {
        ClusterRunner cluster = runnersByQuery.get(session.getQueryId());
        return cluster == null ? local(session, checkCancelled) : cluster;
    }

    /**
     * Until the result is closed, the query's tasks go to the dispatch, for its splits to take.
     *
     * @param written the catalog through whose registry the workers report
     */
    public Enrolment enrol(ConnectorSession session, CloneCatalog written, Dispatch dispatch)
    {
        Mailbox mailbox = Mailbox.create(written.registry(session));
        runnersByQuery.put(session.getQueryId(), new ClusterRunner(local(session, dispatch::checkCancelled), dispatch, mailbox, nodes));
        return () -> {
            runnersByQuery.remove(session.getQueryId());
            mailbox.close();
        };
    }

    public interface Enrolment
            extends AutoCloseable
    {
        @Override
        void close();
    }

    public Site site(ConnectorSession session, Runnable checkCancelled)
    {
        return new Site(session, reader, sinks, parquet, checkCancelled);
    }

    LocalRunner local(ConnectorSession session, Runnable checkCancelled)
    {
        return new LocalRunner(fileWork, site(session, checkCancelled));
    }
}
