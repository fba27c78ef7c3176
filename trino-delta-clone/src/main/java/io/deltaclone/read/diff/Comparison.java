package io.deltaclone.read.diff;

import io.deltaclone.log.Snapshot;
import io.deltaclone.log.TableDefinition;
import io.deltaclone.read.TypeChanges;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_COMPARABLE;

/**
 * Two versions whose unshared rows are read.
 *
 * @param definition that of {@code other}; all rows are shown with its columns
 */
public record Comparison(Version base, Version other, TableDefinition definition)
        implements ConnectorTableFunctionHandle
{
    public record Version(SchemaTableName table, StoragePath root, long version) {}

    public static Comparison of(SchemaTableName baseName, Snapshot base, SchemaTableName otherName, Snapshot other)
    {
        TypeChanges.checkReadable(otherName, other.definition().schema());
        if (other.definition().schema().field(ChangedRows.CHANGE_TYPE).isPresent()) {
            throw new TrinoException(DELTA_CLONE_NOT_COMPARABLE, "Table %s has a column %s, a name that the result needs. Rename the column".formatted(otherName, ChangedRows.CHANGE_TYPE));
        }
        if (!SchemaFit.fits(base.definition(), other.definition())) {
            throw new TrinoException(DELTA_CLONE_NOT_COMPARABLE, "The files of %s at version %s do not fit the columns or the partitioning of %s at version %s. Compare the rows with EXCEPT ALL"
                    .formatted(baseName, base.version(), otherName, other.version()));
        }
        return new Comparison(new Version(baseName, base.root(), base.version()), new Version(otherName, other.root(), other.version()), other.definition());
    }
}
