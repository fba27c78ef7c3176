package io.deltaclone.trino.verify;

import io.deltaclone.operation.verify.Batch;
import io.deltaclone.operation.verify.Level;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.connector.ConnectorSplit;

import java.util.List;
import java.util.Optional;

import static io.airlift.slice.SizeOf.estimatedSizeOf;

/**
 * Files for a worker to verify or repair.
 *
 * @param batch empty if the table's log can't be read
 */
public record BatchSplit(String table, StoragePath root, Optional<Batch> batch, Level level)
        implements ConnectorSplit
{
    private static final int BYTES_BESIDE_PATH = 200;

    @Override
    public long getRetainedSizeInBytes()
    {
        return batch.map(Batch::files).orElse(List.of()).stream()
                .mapToLong(file -> BYTES_BESIDE_PATH + estimatedSizeOf(file.path().path()))
                .sum();
    }
}
