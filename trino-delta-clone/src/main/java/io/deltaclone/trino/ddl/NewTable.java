package io.deltaclone.trino.ddl;

import io.deltaclone.catalog.CatalogTable;
import io.deltaclone.storage.StoragePath;
import io.deltaclone.table.definition.TableDefinition;

import java.util.OptionalLong;

/**
 * A table that is about to be created or replaced.
 *
 * @param replacedVersion the version that the new contents take the place of
 */
public record NewTable(CatalogTable table, TableDefinition definition, OptionalLong replacedVersion)
{
    public StoragePath location()
    {
        return table.location();
    }
}
