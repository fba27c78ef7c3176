package io.deltaclone.format.delta.vector;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.Lenders;
import io.deltaclone.table.lineage.Lineage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;
import static io.deltaclone.table.TableName.quoteIfNeeded;

/**
 * Explains a file that the log names and the storage lacks.
 *
 * @param cloneSource as the table's lineage spells it
 */
public record MissingFiles(StoragePath root, Optional<String> cloneSource, Optional<SchemaTableName> name)
{
    public MissingFiles(StoragePath root, TableDefinition table, Optional<SchemaTableName> name)
    {
        this(root, Optional.ofNullable(table.metadata().configuration().get(Lineage.SOURCE)), name);
    }

    public TrinoException describe(String kind, StoragePath file, Exception cause)
    {
        if (!Lenders.isBorrowed(root, file)) {
            return new TrinoException(
                    DELTA_CLONE_FILE_MISSING,
                    "%s %s of the table at %s is missing. If this is an old version, VACUUM has probably removed it; otherwise restore the file from a backup".formatted(kind, file, root),
                    cause);
        }
        return new TrinoException(
                DELTA_CLONE_FILE_MISSING,
                ("%s %s is missing. The clone at %s borrowed it from %s, which has probably been vacuumed or dropped since. "
                        + "Restore the file. Failing that, save what can be read of the clone's own rows; then %s gives them up and "
                        + "repairs it").formatted(kind, file, root, source(), refresh()),
                cause);
    }

    public TrinoException overwritten(StoragePath file)
    {
        return new TrinoException(DELTA_CLONE_FILE_MISSING, ("Data file %s has been overwritten since the clone at %s borrowed it from "
                + "%s. Save the clone's own rows, if it has any; then %s gives them up and takes the source's")
                .formatted(file, root, source(), refresh()));
    }

    private String source()
    {
        return cloneSource.map(value -> "its source " + value).orElse("its source");
    }

    private String refresh()
    {
        String argument = name.map(value -> quoteIfNeeded(value.getSchemaName()) + "." + quoteIfNeeded(value.getTableName()))
                .orElse("<schema>.<table>").replace("'", "''");
        return "CALL system.refresh_clone(clone => '%s', discard_changes => true)".formatted(argument);
    }
}
