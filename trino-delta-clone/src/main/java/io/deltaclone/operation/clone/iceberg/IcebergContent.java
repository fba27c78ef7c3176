package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.format.iceberg.CloneMetadata;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.job.copy.Tasks;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.lineage.LastingMarks;
import org.apache.iceberg.ManifestFile;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A source of any format, as an Iceberg clone is to hold it.
 */
public interface IcebergContent
{
    /**
     * @param definition has the schemas, specs, orders and properties that the clone takes over
     * @param continues false if the clone's earlier snapshots would be misread under it
     */
    record Planned(IcebergSnapshot definition, boolean continues, Beginning work) {}

    interface Beginning
    {
        /**
         * Called once the job is protected. Checks that the source is still there.
         */
        Manifests begin(CloneMetadata metadata, Storage storage, Operation operation);
    }

    /**
     * The files of the clone's new snapshot.
     */
    interface Manifests
    {
        Optional<Tasks> copies();

        List<ManifestFile> write();

        /**
         * The folders that they have turned out to borrow from.
         */
        default Set<StoragePath> lenders()
        {
            return Set.of();
        }
    }

    LastingMarks marks();

    /**
     * What the clone records of its source besides its lineage, as {@code clone.*} properties.
     */
    default Map<String, String> recorded()
    {
        return Map.of();
    }

    /**
     * Refuses what Iceberg can't hold. Writes nothing.
     *
     * @param followed the target, if it is a clone of this source and still has the definition that it was given
     */
    Planned plan(CloneDecision<OpenIcebergTable> decision, Optional<IcebergTable> followed);
}
