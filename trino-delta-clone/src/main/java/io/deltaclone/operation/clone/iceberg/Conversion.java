package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.format.iceberg.IcebergDefinition;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.job.progress.Operation;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;

import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What the steps of one job from Delta to Iceberg share.
 *
 * @param storage the clone's
 */
record Conversion(
        CloneDecision<OpenIcebergTable> decision,
        Snapshot source,
        IcebergDefinition definition,
        DeltaEntries entries,
        Storage storage,
        DeltaAsIceberg services,
        Operation operation)
{
    /**
     * The clone's definition, on the clone's storage.
     */
    IcebergTable target()
    {
        return new IcebergTable(storage, definition.metadata());
    }

    StoragePath folder()
    {
        return decision.table().location();
    }

    long snapshotId()
    {
        return decision.lineage().baseVersion();
    }

    <T> void forEach(Stream<T> items, Consumer<T> work)
    {
        services.fileWork().forEach(items, operation::checkCancelled, work);
    }
}
