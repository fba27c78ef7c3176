package io.deltaclone.catalog;

import io.deltaclone.storage.StoragePath;
import io.trino.spi.connector.SchemaTableName;

import java.util.Optional;

/**
 * A Delta table's entry in the metastore, or a branch's in the registry.
 *
 * @param managed whether dropping the table deletes its files
 * @param branchOf for a branch, the folder of its table
 */
public record CatalogTable(SchemaTableName name, StoragePath location, boolean managed, Optional<StoragePath> branchOf)
{
    public CatalogTable(SchemaTableName name, StoragePath location, boolean managed)
    {
        this(name, location, managed, Optional.empty());
    }

    public boolean isBranch()
    {
        return branchOf.isPresent();
    }

    public CatalogTable asBranchOf(CatalogTable table)
    {
        return new CatalogTable(name, location, managed, Optional.of(table.location()));
    }
}
