package io.deltaclone.write;

import com.google.common.util.concurrent.Uninterruptibles;
import io.airlift.log.Logger;
import io.airlift.slice.Slice;
import io.deltaclone.error.Failures;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.storage.StoredFile;
import io.deltaclone.write.common.Fragments;
import io.deltaclone.write.common.WriteId;
import io.deltaclone.write.common.WriteTarget;
import io.deltaclone.write.file.FragmentReports;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANCELLED;

/**
 * The writes of one query whose files no commit may name yet. Either a commit or the rollback claims a write, never both.
 */
public final class PendingWrites
{
    private static final Logger log = Logger.get(PendingWrites.class);
    private static final Duration TIME_FOR_TASKS_TO_STOP = Duration.ofSeconds(3);

    private record Pending(Storage storage, WriteTarget target, boolean makesFolder) {}

    private final Map<WriteId, Pending> pending = new ConcurrentHashMap<>();

    /**
     * @param makesFolder whether the table is new, so that a failure must leave no folder either
     */
    public void begin(Storage storage, WriteTarget target, boolean makesFolder)
    {
        pending.put(target.id(), new Pending(storage, target, makesFolder));
    }

    /**
     * Runs the commit, and deletes the write's files if it is known to have failed.
     *
     * @param commit must do nothing that can fail once it has committed, not even read the fragments
     */
    public void commit(WriteTarget target, Collection<Slice> reported, Consumer<Fragments> commit)
    {
        Pending write = pending.remove(target.id());
        if (write == null) {
            throw new TrinoException(DELTA_CLONE_CANCELLED, "The statement ended before its commit to %s. The table is unchanged; run it again".formatted(target.root()));
        }
        try (Fragments fragments = new Fragments()) {
            FragmentReports.decode(reported, write.storage(), target.root(), fragments::add);
            commit.accept(fragments);
        }
        // Any other exception is a fault that says nothing about the outcome
        catch (TrinoException e) {
            if (!Failures.isOutcomeUnknown(e)) {
                deleteFiles(write);
            }
            throw e;
        }
    }

    public void rollback()
    {
        for (WriteId id : pending.keySet()) {
            Pending write = pending.remove(id);
            if (write != null) {
                deleteFiles(write);
                Thread.startVirtualThread(() -> deleteLateFiles(write));
            }
        }
    }

    // The engine rolls back without waiting for the query's tasks to stop, so some may still be finishing their files.
    private static void deleteLateFiles(Pending write)
    {
        Uninterruptibles.sleepUninterruptibly(TIME_FOR_TASKS_TO_STOP);
        deleteFiles(write);
    }

    // A sink that fails deletes its own files; these are the files of the sinks that had finished.
    private static void deleteFiles(Pending write)
    {
        StoragePath root = write.target().root();
        try (Stream<StoredFile> files = write.storage().list(root)) {
            write.storage().delete(files.map(StoredFile::path).filter(write.target().id()::marks).toList());
            if (write.makesFolder()) {
                write.storage().deleteEmptyFolders(root);
            }
        }
        catch (IOException | RuntimeException e) {
            log.warn(e, "Could not delete the files of a failed write to %s; vacuum will", root);
        }
    }
}
