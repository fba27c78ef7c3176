package io.deltaclone.protect;

import com.google.common.collect.Iterators;
import io.deltaclone.protect.entry.CleanupMarker;
import io.deltaclone.protect.registry.Lease;
import io.deltaclone.protect.registry.Registry;
import io.deltaclone.protect.registry.Registry.Interests;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import io.trino.spi.security.ConnectorIdentity;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;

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

    Cleanup(Lease<CleanupMarker> marker, Registries registries, ConnectorIdentity user, StoragePath folder)
    {
        this.marker = marker;
        this.registries = registries;
        this.user = user;
        this.folder = folder;
    }

    /**
     * @throws TrinoException if a registry or a clone can't be read; any file may then be needed
     */
    public Deletable deletable()
    {
        return deletableBeside(registries.interestsIn(user, folder));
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
        Registry own = registries.own(user);
        return new Deletable(
                folder,
                CloneNeeds.read(interests, own, folder),
                Enclaves.find(own.storage(), folder, registries.knownFolders(user)));
    }

    /**
     * Whether a job may be about to commit to the table in this folder. If not, its log says all that it will borrow until this is
     * closed.
     */
    public boolean hasRunningJob()
    {
        return registries.own(user).hasRunningJob(folder);
    }

    public void checkHeld()
    {
        marker.checkHeld();
    }

    public void delete(Iterator<StoragePath> files)
            throws IOException
    {
        Storage storage = registries.own(user).storage();
        Iterator<List<StoragePath>> batches = Iterators.partition(files, DELETE_BATCH);
        while (batches.hasNext()) {
            List<StoragePath> batch = batches.next();
            marker.checkHeld();
            storage.delete(batch);
        }
    }

    @Override
    public void close()
    {
        marker.close();
    }
}
