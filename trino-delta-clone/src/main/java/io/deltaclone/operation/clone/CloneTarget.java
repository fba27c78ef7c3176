package io.deltaclone.operation.clone;

import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.TableName;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_NOT_A_CLONE;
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
        return new TrinoException(TABLE_ALREADY_EXISTS, "Table %s already exists. Choose another name, or pass mode => 'replace', 'refresh' or 'if_not_exists'".formatted(qualifiedName()));
    }

    public TrinoException notAClone()
    {
        return new TrinoException(DELTA_CLONE_NOT_A_CLONE, "%s records no source, so it can't be refreshed. To overwrite it with a clone, pass mode => 'replace'".formatted(qualifiedName()));
    }
}
