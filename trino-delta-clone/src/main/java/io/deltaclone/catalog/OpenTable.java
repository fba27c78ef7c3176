package io.deltaclone.catalog;

import io.deltaclone.storage.Storage;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.file.HeldFile;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.lineage.Lineage;
import io.deltaclone.table.lineage.SourceFormat;
import io.trino.spi.connector.SchemaTableName;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One version of a named table of either format, with its own storage and its own way to commit.
 */
public sealed interface OpenTable
        permits OpenDeltaTable, OpenIcebergTable
{
    SchemaTableName name();

    SourceFormat format();

    StoragePath root();

    Storage storage();

    String tableId();

    /**
     * For Iceberg, the id of the current snapshot.
     */
    long version();

    Map<String, String> properties();

    /**
     * The live files. The stream must be closed.
     */
    Stream<HeldFile> heldFiles();

    default Optional<Lineage> lineage()
    {
        return Lineage.of(tableId(), properties(), root());
    }

    default Optional<Instant> expiry()
    {
        return Lineage.expiry(tableId(), properties(), root());
    }

    /**
     * Whether nothing has been committed since a job has made or cloned it. A table that a publish makes has no lineage.
     */
    default boolean isAsCloned()
    {
        return lineage().map(Lineage::baseVersion).orElse(0L) == version();
    }

    default boolean isSameVersionAs(OpenTable other)
    {
        return tableId().equals(other.tableId()) && version() == other.version();
    }

    default boolean borrows()
    {
        try (Stream<HeldFile> files = heldFiles()) {
            return files.flatMap(file -> file.paths().stream()).anyMatch(path -> Lenders.isBorrowed(root(), path));
        }
    }
}
