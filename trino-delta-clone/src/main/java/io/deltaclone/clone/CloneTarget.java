package io.deltaclone.clone;

import io.deltaclone.registry.TableName;
import io.deltaclone.storage.StoragePath;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

/**
 * @param location where the user wants an external table
 */
public record CloneTarget(CloneCatalog catalog, SchemaTableName name, Optional<StoragePath> location)
{
    public TableName qualifiedName()
    {
        return catalog.qualify(name);
    }
}
