package io.deltaclone.protect;

import com.google.common.collect.Iterators;
import io.deltaclone.protect.entry.CleanupMarker;
import io.deltaclone.protect.registry.Lease;
import io.deltaclone.protect.registry.Registry.Interests;
import io.deltaclone.storage.Memo;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import io.trino.spi.security.ConnectorIdentity;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The right to delete in one folder, and to take back the claims of the table there. While it is open, no job starts to rely on the
 * folder unseen.
 */
public final class Cleanup
        implements AutoCloseable
{
    private static final int DELETE_BATCH = 1000;

    private final Lease<CleanupMarker> marker;
    private final Registries registries;
    private final ConnectorIdentity user;
    private final StoragePath folder;
    private final Memo memo;

    /**
     * @param memo may be shared by cleanups whose markers are all posted before any of them reads
     */
    Cleanup(Lease<CleanupMarker> marker, Registries registries, ConnectorIdentity user, StoragePath folder, Memo memo)
    {
        this.marker = marker;
        this.registries = registries;
        this.user = user;
        this.folder = folder;
        this.memo = memo;
    }

    /**
     * @throws TrinoException if a registry or a clone can't be read; any file may then be needed
     */
    public Deletable deletable()
    {
        return deletableBeside(registries.interestsIn(user, folder, memo));
    }

    /**
     * For a user who has asked to break whatever clone can't be read.
     */
    public Deletable deletableWithoutClones()
    {
        return deletableBeside(List.of());
    }

    private Deletable deletableBeside(List<Interests> interests)
    {
        return Deletable.beside(interests, registries, user, folder, Optional.empty());
    }

    /**
     * Whether a job may be about to commit to the table in this folder. If not, its log says all that it will borrow until this is
     * closed.
     */
    public boolean hasRunningJob()
    {
        return registries.own(user).with(memo).hasRunningJob(folder);
    }

    /**
     * Takes back all that is known of the clone in this folder, where no job may be running.
     */
    public void forgetClone()
    {
        marker.checkHeld();
        registries.own(user).with(memo).forget(folder);
    }

    public void checkHeld()
    {
        marker.checkHeld();
    }

    public void delete(Iterator<StoragePath> files)
            throws IOException
    {
        delete(files, file -> file, _ -> {});
    }

    /**
     * @param deleted told of each file once it has gone
     */
    public <T> void delete(Iterator<T> files, Function<T, StoragePath> path, Consumer<T> deleted)
            throws IOException
    {
        Storage storage = registries.own(user).storage();
        Iterator<List<T>> batches = Iterators.partition(files, DELETE_BATCH);
        while (batches.hasNext()) {
            List<T> batch = batches.next();
            marker.checkHeld();
            storage.delete(batch.stream().map(path).toList());
            batch.forEach(deleted);
        }
    }

    @Override
    public void close()
    {
        marker.close();
    }
}
