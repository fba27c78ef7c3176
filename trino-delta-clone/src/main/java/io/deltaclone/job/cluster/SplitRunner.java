package io.deltaclone.job.cluster;

import com.google.inject.Inject;
import io.deltaclone.job.cluster.Mailbox.Report;
import io.deltaclone.job.work.Routine;
import io.deltaclone.job.work.Runner;
import io.deltaclone.protect.CatalogDirectory;
import io.deltaclone.storage.Storage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

import static io.trino.spi.StandardErrorCode.CATALOG_NOT_FOUND;

/**
 * Carries out a {@link TaskSplit} on a worker.
 */
public final class SplitRunner
{
    private final Workers workers;
    private final CatalogDirectory directory;

    @Inject
    SplitRunner(Workers workers, CatalogDirectory directory)
    {
        this.workers = workers;
        this.directory = directory;
    }

    /**
     * @param bytesRead is told how much the tasks have read
     */
    public void run(ConnectorSession session, TaskSplit split, Runnable checkCancelled, LongConsumer bytesRead)
    {
        Map<String, Storage> opened = new ConcurrentHashMap<>();
        Function<String, Storage> storages = catalog -> opened.computeIfAbsent(catalog, _ -> open(session, catalog));
        Runner runner = workers.local(session, checkCancelled);
        Mailbox mailbox = new Mailbox(storages.apply(split.catalog()), split.mailbox());
        TaskJson.Reader json = new TaskJson.Reader(mailbox, storages);
        Routine<?> routine = json.routineOf(split);
        mailbox.report(split.number(), report -> bytesRead.accept(run(runner, routine, split, json, report)));
    }

    private static <T> long run(Runner runner, Routine<T> routine, TaskSplit split, TaskJson.Reader json, Report report)
    {
        List<T> tasks = split.tasks().stream().map(task -> json.read(task, routine.taskType())).toList();
        runner.run(routine, IntStream.range(0, tasks.size()).boxed(), tasks::get, report::add);
        return tasks.stream().mapToLong(routine::bytes).sum();
    }

    private Storage open(ConnectorSession session, String catalog)
    {
        return directory.find(catalog)
                .orElseThrow(() -> new TrinoException(CATALOG_NOT_FOUND, ("A worker does not run catalog %s. "
                        + "Give every node its catalog file, or use the statement's CALL form").formatted(catalog)))
                .storage(session);
    }
}
