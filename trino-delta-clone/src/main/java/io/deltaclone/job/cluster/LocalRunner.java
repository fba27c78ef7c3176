package io.deltaclone.job.cluster;

import io.deltaclone.job.copy.FileWork;
import io.deltaclone.job.work.Routine;
import io.deltaclone.job.work.Runner;
import io.deltaclone.job.work.Site;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

record LocalRunner(FileWork fileWork, Site site)
        implements Runner
{
    @Override
    public <I, T> void run(Routine<T> routine, Stream<I> items, Function<I, T> toTask, BiConsumer<I, byte[]> results)
    {
        Consumer<I> work = item -> routine.run(site, toTask.apply(item), result -> results.accept(item, result));
        if (routine.computes()) {
            fileWork.compute(items, site.checkCancelled(), work);
        }
        else {
            fileWork.forEach(items, site.checkCancelled(), work);
        }
    }

    @Override
    public int cores()
    {
        return Runtime.getRuntime().availableProcessors();
    }
}
