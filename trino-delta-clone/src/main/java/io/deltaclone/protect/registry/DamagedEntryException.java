package io.deltaclone.protect.registry;

import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_BAD_REGISTRY;

/**
 * An entry that was read whole and makes no sense, as opposed to one that is out of reach.
 */
public final class DamagedEntryException
        extends TrinoException
{
    DamagedEntryException(StoragePath file, Exception cause)
    {
        super(DELTA_CLONE_BAD_REGISTRY, ("Registry entry %s is damaged. Restore it from a backup of the registry. "
                + "If it is a clone's, unregister_table and register_table of that clone write it anew").formatted(file), cause);
    }
}
