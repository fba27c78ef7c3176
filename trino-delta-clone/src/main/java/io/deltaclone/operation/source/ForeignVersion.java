package io.deltaclone.operation.source;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableVersion;
import io.deltaclone.table.action.DomainMetadata;
import io.deltaclone.table.action.SetTransaction;
import io.deltaclone.table.file.CopyNames;
import io.deltaclone.table.lineage.SourceFormat;

import java.util.Map;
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
     * Called once every check has passed and the attempt is posted. Writes the rewritten files and the deletion vectors into the target's
     * folder, and from then on this version names them. A vector that is named by {@link CopyNames#vectorCopy} and given as type
     * {@code p} is logged as the target's own. A file that the target has committed must not be written again.
     */
    void prepareFor(CloneFolder target);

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
