package io.deltaclone.scan.diff;

import io.deltaclone.format.delta.Snapshot;
import io.deltaclone.scan.TypeChanges;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.filter.PartitionFilter;
import io.deltaclone.table.filter.Partitions;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_COMPARABLE;

/**
 * Two versions whose unshared rows are read.
 */
public record Comparison(Version base, Version other)
        implements ConnectorTableFunctionHandle
{
    /**
     * @param definition what its files are read with; both sides have the columns of {@code other}
     */
    public record Version(
            SchemaTableName table,
            StoragePath root,
            long version,
            Optional<PartitionFilter> filter,
            TableDefinition definition)
    {
        private static Version of(SchemaTableName table, Snapshot files, TableDefinition definition)
        {
            return new Version(table, files.root(), files.version(), files.partitions().map(Partitions::toFilter), definition);
        }
    }

    /**
     * @param written what the base's files were written with
     */
    public static Comparison of(SchemaTableName baseName, Snapshot base, TableDefinition written, SchemaTableName otherName, Snapshot other)
    {
        TypeChanges.checkReadable(otherName, other.definition().schema());
        if (other.definition().schema().field(ChangedRows.CHANGE_TYPE).isPresent()) {
            throw new TrinoException(DELTA_CLONE_NOT_COMPARABLE, "Table %s has a column %s, a name that the result needs. Rename the column".formatted(otherName, ChangedRows.CHANGE_TYPE));
        }
        TableDefinition forBase = base.tableId().equals(other.tableId())
                ? other.definition()
                : SchemaFit.blindToExtraColumns(written, other.definition());
        if (!SchemaFit.fits(written, other.definition())) {
            throw new TrinoException(DELTA_CLONE_NOT_COMPARABLE, "The files of %s at version %s do not fit the columns or the partitioning of %s at version %s. Compare the rows with EXCEPT ALL"
                    .formatted(baseName, base.version(), otherName, other.version()));
        }
        return new Comparison(Version.of(baseName, base, forBase), Version.of(otherName, other, other.definition()));
    }
}
