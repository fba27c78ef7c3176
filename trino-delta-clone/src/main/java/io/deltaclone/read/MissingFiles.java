package io.deltaclone.read;

import io.deltaclone.log.TableDefinition;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_FILE_MISSING;

/**
 * Explains a file that the log names and the storage lacks.
 */
final class MissingFiles
{
    private static final String CLONE_SOURCE = "clone.source";

    private MissingFiles() {}

    static TrinoException describe(String kind, StoragePath file, StoragePath root, TableDefinition table, Exception cause)
    {
        if (root.contains(file)) {
            return new TrinoException(
                    DELTA_CLONE_FILE_MISSING,
                    "%s %s of the table at %s is missing. If this is an old version, VACUUM has probably removed it; otherwise restore the file from a backup".formatted(kind, file, root),
                    cause);
        }
        String source = Optional.ofNullable(table.metadata().configuration().get(CLONE_SOURCE)).map(name -> "its source " + name).orElse("its source");
        return new TrinoException(
                DELTA_CLONE_FILE_MISSING,
                ("%s %s is missing. The clone at %s borrowed it from %s, which has probably been vacuumed or dropped since. "
                        + "To repair the clone, restore the file, or run CALL system.refresh_clone(clone => '<schema>.<table>', discard_changes => true)").formatted(kind, file, root, source),
                cause);
    }
}
