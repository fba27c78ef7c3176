package io.deltaclone.operation.clone.iceberg;

import com.google.inject.Inject;
import io.deltaclone.catalog.CatalogConfig;
import io.deltaclone.format.parquet.ParquetFiles;
import io.deltaclone.job.copy.FileWork;
import io.deltaclone.operation.call.Call;
import io.deltaclone.operation.source.CloneSource;
import io.deltaclone.operation.source.SourceReference;
import io.deltaclone.operation.source.Sources;
import io.trino.spi.TrinoException;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_SOURCE_CHANGED;

/**
 * The settings and services with which Iceberg clones are made of Delta tables.
 */
public record DeltaAsIceberg(Sources sources, CatalogConfig catalog, DeltaAsIcebergConfig config, ParquetFiles parquet, FileWork fileWork)
{
    @Inject
    public DeltaAsIceberg {}

    IcebergMaker open(Call call, SourceReference source)
    {
        CloneSource opened = sources.open(call, source, Optional::empty);
        if (opened.snapshot().isEmpty()) {
            opened.close();
            throw new TrinoException(DELTA_CLONE_SOURCE_CHANGED, "%s was replaced while it was being cloned. Run the statement again"
                    .formatted(opened.origin().displayName()));
        }
        return new IcebergMaker(call.session(), opened.origin(), new DeltaContent(opened.snapshot().get(), this));
    }
}
