package io.deltaclone.protect;

import io.deltaclone.protect.registry.Registry;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.CopyNames;
import io.trino.spi.security.ConnectorIdentity;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The one answer to "may this file be deleted?", for a file that its own table has no more use for. Vacuum, DROP, expiry, prune and the
 * clearing of abandoned work all ask it.
 */
public final class Deletable
{
    private final StoragePath folder;
    private final CloneNeeds needs;
    private final Set<StoragePath> enclaves;

    private Deletable(StoragePath folder, CloneNeeds needs, Set<StoragePath> enclaves)
    {
        this.folder = folder;
        this.needs = needs;
        this.enclaves = enclaves;
    }

    /**
     * For showing what a cleanup would find now. Nothing may be deleted on its word, since no marker holds new jobs back.
     *
     * @param holders learns which clone needs which file
     */
    public static Deletable preview(Registries registries, ConnectorIdentity user, StoragePath folder, Optional<Holders> holders)
    {
        return beside(registries.interestsIn(user, folder), registries, user, folder, holders);
    }

    static Deletable beside(
            List<Registry.Interests> interests,
            Registries registries,
            ConnectorIdentity user,
            StoragePath folder,
            Optional<Holders> holders)
    {
        Registry own = registries.own(user);
        return new Deletable(
                folder,
                CloneNeeds.read(interests, own, folder, holders),
                Enclaves.find(own.storage(), folder, registries.knownFolders(user)));
    }

    /**
     * @param file a path from a listing of the folder
     */
    public boolean test(StoragePath file)
    {
        return isOwn(file) && !isClaimed(file);
    }

    /**
     * Whether the file belongs to the folder's table, and not to a table or registry inside it or to a running job.
     */
    public boolean isOwn(StoragePath file)
    {
        return !isForeign(file) && !(needs.isReceivingCopies() && CopyNames.isMadeByJob(file));
    }

    /**
     * Whether the file lies outside the folder, or in a table or registry inside it.
     */
    public boolean isForeign(StoragePath file)
    {
        return folder.relativize(file).isEmpty() || enclaves.stream().anyMatch(enclave -> enclave.contains(file));
    }

    public boolean isClaimed(StoragePath file)
    {
        return needs.contains(file);
    }

    public boolean isWholeFolder()
    {
        return needs.isEmpty() && !needs.isReceivingCopies() && enclaves.isEmpty();
    }
}
