package io.deltaclone.protect;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.CopyNames;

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

    Deletable(StoragePath folder, CloneNeeds needs, Set<StoragePath> enclaves)
    {
        this.folder = folder;
        this.needs = needs;
        this.enclaves = enclaves;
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
        return folder.relativize(file).isPresent()
                && enclaves.stream().noneMatch(enclave -> enclave.contains(file))
                && !(needs.isReceivingCopies() && CopyNames.isMadeByJob(file));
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
