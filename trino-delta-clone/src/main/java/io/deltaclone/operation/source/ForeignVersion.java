package io.deltaclone.operation.source;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.lineage.SourceFormat;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A version of a table that is not Delta, described as if it were. Its table id is made up, and the same whenever it is opened.
 */
public interface ForeignVersion
        extends TableVersion, AutoCloseable
{
    SourceFormat format();

    /**
     * The folders that its files lie in, so that none need be searched for.
     */
    default Set<StoragePath> folders()
    {
        return Set.of(root());
    }

    /**
     * Called once every check has passed and the pending entry is posted; the result is what gets cloned. This is the place to check
     * that the files are still there, and to write deletion vectors into the target's folder: named by {@link CopyNames#vectorCopy} and
     * given as type {@code p}, they are logged as the target's own. A file that {@code existing} has committed must not be written again.
     */
    default TableVersion prepareFor(Storage targetStorage, StoragePath targetRoot, Optional<Snapshot> existing, Runnable checkCancelled)
    {
        return this;
    }

    @Override
    default Map<String, SetTransaction> transactions()
    {
        return Map.of();
    }

    @Override
    default Map<String, DomainMetadata> domains()
    {
        return Map.of();
    }

    @Override
    default void close() {}
}
