package io.deltaclone.job.work;

import io.deltaclone.storage.Storage;

import java.util.function.Consumer;

/**
 * What to do with each of a job's tasks. A routine and its tasks are records that Jackson can send to a worker, a {@link Storage} as its
 * catalog's name. A task may be run more than once, and then only one run's results count.
 */
public interface Routine<T>
{
    Class<T> taskType();

    /**
     * Whether a task keeps a core busy and holds memory, rather than wait for a store.
     */
    boolean computes();

    /**
     * About how much the task reads.
     */
    long bytes(T task);

    void run(Site site, T task, Consumer<byte[]> results);
}
