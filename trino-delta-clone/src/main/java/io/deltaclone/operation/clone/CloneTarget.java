package io.deltaclone.operation.clone;

import io.deltaclone.protect.CloneCatalog;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANNOT_REPLACE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;

/**
 * @param location where the user wants an external table
 */
public record CloneTarget(CloneCatalog catalog, SchemaTableName name, Optional<StoragePath> location)
{
    public TableName qualifiedName()
    {
        return catalog.qualify(name);
    }

    public TrinoException alreadyExists()
    {
        return new TrinoException(TABLE_ALREADY_EXISTS, ("Table %s already exists. Choose another name, or pass mode => 'refresh' or "
                + "'if_not_exists'; mode => 'replace' overwrites its rows").formatted(qualifiedName()));
    }

    public TrinoException cannotReplace(String reason)
    {
        return new TrinoException(DELTA_CLONE_CANNOT_REPLACE, "Can't replace %s: %s".formatted(qualifiedName(), reason));
    }

    public TrinoException cannotMerge()
    {
        return new TrinoException(DELTA_CLONE_UNSUPPORTED_FEATURE, ("Can't refresh %s with merge => true: that needs a Delta clone of a "
                + "Delta table. Save its changed rows in another table, and apply them to a new clone").formatted(qualifiedName()));
    }

    public TrinoException notAClone()
    {
        return new TrinoException(DELTA_CLONE_NOT_A_CLONE, ("%s records no source, so it can't be refreshed. Clone to another name; or "
                + "keep a deep_clone of it, and then overwrite it with mode => 'replace'").formatted(qualifiedName()));
    }
}
