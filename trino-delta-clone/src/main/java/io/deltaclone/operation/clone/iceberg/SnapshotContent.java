package io.deltaclone.operation.clone.iceberg;

import io.deltaclone.catalog.OpenIcebergTable;
import io.deltaclone.format.iceberg.IcebergSnapshot;
import io.deltaclone.format.iceberg.IcebergTable;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.operation.clone.CloneDecision;
import io.deltaclone.table.file.StoredFiles;
import io.deltaclone.table.lineage.LastingMarks;
import io.trino.spi.TrinoException;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;

/**
 * An Iceberg source, which a clone holds as it is.
 */
record SnapshotContent(IcebergSnapshot source, ParquetFiles parquet, FileWork fileWork)
        implements IcebergContent
{
    @Override
    public LastingMarks marks()
    {
        return LastingMarks.of(source.table().metadata().properties());
    }

    @Override
    public Planned plan(CloneDecision<OpenIcebergTable> decision, Optional<IcebergTable> followed)
    {
        return new Planned(source, true, (metadata, storage, operation) -> {
            if (!StoredFiles.exists(source.table().storage(), source.table().resolve(source.table().metadata().metadataFileLocation()))) {
                throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED,
                        "%s was dropped or changed while it was being cloned. Run the statement again"
                                .formatted(decision.origin().displayName()));
            }
            return new CloneManifests(decision, source, metadata.keepsHistory(), storage, parquet, fileWork, operation);
        });
    }
}
